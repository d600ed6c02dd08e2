# Each library is compiled once, into an archive with every symbol, which tests link. What users
# link is made of the same objects and, if it is shared, exports only what its .map file lists.

function(yoke_add_archive target)
    add_library(${target} STATIC)
    yoke_configure(${target})
    # Without these, position-independent code inlines none of its own functions, and exports all.
    target_compile_options(${target} PRIVATE
        $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${target}_internal POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Makes ${archive}_public, as yoke::${name}. PUBLIC and PRIVATE are what it links.
function(yoke_publish archive name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "OBJECTS;PUBLIC;PRIVATE")
    set(target ${archive}_public)
    add_library(${target} $<TARGET_OBJECTS:${archive}> ${arg_OBJECTS})
    add_library(yoke::${name} ALIAS ${target})
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${archive}
        EXPORT_NAME ${name}
        LINKER_LANGUAGE CXX
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        INSTALL_RPATH "$ORIGIN"
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR})
    if(NOT BUILD_SHARED_LIBS)
        return()
    endif()
    set(map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${map})
    set_property(TARGET ${target} PROPERTY LINK_DEPENDS ${map})
    if(NOT archive STREQUAL "yoke")
        # The core exports no helpers, so it takes its own copy. They share no state with the core's.
        target_link_libraries(${target} PRIVATE yoke_support)
    endif()
endfunction()
