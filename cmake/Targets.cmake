# Gives a target of this project its language level, its warnings and Boost's headers.
function(yoke_configure target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_include_directories(${target} SYSTEM PRIVATE ${YOKE_BOOST_DIR})
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
            $<$<BOOL:${YOKE_WARNINGS_AS_ERRORS}>:-Werror>)
    endif()
endfunction()

# For a program whose time goes in other libraries, where optimising further only slows its build.
function(yoke_optimise_lightly target)
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
endfunction()

# Adds the .cpp files of each folder to a target, but for those after EXCEPT. Reading headers is
# most of a small file's build, so a folder is compiled as one unit: its private names must differ.
function(yoke_add_folders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT")
    set_target_properties(${target} PROPERTIES
        UNITY_BUILD ${YOKE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.cpp)
        list(REMOVE_ITEM sources ${arg_EXCEPT} "")
        file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${folder})
        string(MAKE_C_IDENTIFIER ${group} group)
        target_sources(${target} PRIVATE ${sources})
        set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    endforeach()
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
