add_library(yoke_io STATIC
    bmp.cpp
    file_format.cpp
    image.cpp
    input_file.cpp
    jpeg.cpp
    npy.cpp
    npy_header.cpp
    output_file.cpp
    png.cpp
    python_literal.cpp)
add_library(yoke::io ALIAS yoke_io)
yoke_configure(yoke_io)
target_include_directories(yoke_io PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_io PRIVATE fmt::fmt PNG::PNG JPEG::JPEG)
set_target_properties(yoke_io PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_path(YOKE_STB_DIR stb_image.h PATH_SUFFIXES stb)
if(YOKE_STB_DIR)
    target_include_directories(yoke_io SYSTEM PRIVATE ${YOKE_STB_DIR})
    target_compile_definitions(yoke_io PUBLIC YOKE_HAS_STB)
else()
    message(STATUS "Leaving out BMP images: they need stb")
endif()
