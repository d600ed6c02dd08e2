# Gives a target of this project its language level and warnings.
function(yoke_configure target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
            $<$<BOOL:${YOKE_WARNINGS_AS_ERRORS}>:-Werror>)
    endif()
endfunction()

# Lets a target's sources use a text file as a string literal:
#     constexpr const char* source =
#     #include "nbody.cl.inc"
#         ;
function(yoke_embed target)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded/${target})
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(GET file FILENAME name)
        file(READ ${file} text)
        file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    endforeach()
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
