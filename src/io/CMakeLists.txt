add_library(yoke_io STATIC)
yoke_add_folders(yoke_io .)
add_library(yoke::io ALIAS yoke_io)
yoke_configure(yoke_io)
target_include_directories(yoke_io PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_target_properties(yoke_io PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The libraries that are linked, as CMake and as pkg-config name them.
set(libraries PNG::PNG JPEG::JPEG)
set(flags "-lpng -ljpeg")

# Defines YOKE_HAS_${name} if a format's library is there. LINK names it, unless it is only a header.
function(yoke_use_if_found name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;LINK;OTHERWISE" "")
    find_path(YOKE_${name}_DIR ${arg_HEADER} PATH_SUFFIXES stb)
    if(arg_LINK)
        find_library(YOKE_${name}_LIBRARY ${arg_LINK})
    endif()
    if(NOT YOKE_${name}_DIR OR (arg_LINK AND NOT YOKE_${name}_LIBRARY))
        message(STATUS "Leaving out ${arg_OTHERWISE}")
        return()
    endif()
    target_include_directories(yoke_io SYSTEM PRIVATE ${YOKE_${name}_DIR})
    target_compile_definitions(yoke_io PUBLIC YOKE_HAS_${name})
    if(arg_LINK)
        set(libraries ${libraries} ${YOKE_${name}_LIBRARY} PARENT_SCOPE)
        set(flags "${flags} -l${arg_LINK}" PARENT_SCOPE)
    endif()
endfunction()

yoke_use_if_found(STB HEADER stb_image.h OTHERWISE "BMP images: they need stb")
yoke_use_if_found(EXIF HEADER libexif/exif-data.h LINK exif
    OTHERWISE "images with EXIF data: they need libexif")
yoke_use_if_found(ZIP HEADER zip.h LINK zip OTHERWISE ".npz archives: they need libzip")

target_link_libraries(yoke_io PRIVATE fmt::fmt ${libraries})
set(YOKE_IO_LIBRARIES ${libraries} PARENT_SCOPE)
set(YOKE_IO_LINK_FLAGS ${flags} PARENT_SCOPE)
