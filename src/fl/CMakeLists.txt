add_library(yoke_fl)
add_library(yoke::fl ALIAS yoke_fl)
yoke_configure(yoke_fl)
target_include_directories(yoke_fl PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(yoke_fl PUBLIC yoke::yoke PRIVATE yoke::io fmt::fmt Threads::Threads)
# Tables that are made on the host must have the bytes that a device would give.
target_compile_options(yoke_fl PRIVATE -ffp-contract=off)
set_target_properties(yoke_fl PROPERTIES
    EXPORT_NAME fl
    INSTALL_RPATH "$ORIGIN"
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})

add_subdirectory(assets)
add_subdirectory(language)
add_subdirectory(paint)
add_subdirectory(queue)
add_subdirectory(run)
