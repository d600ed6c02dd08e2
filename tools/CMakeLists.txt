if(NOT TARGET yoke::fl)
    message(STATUS "Leaving out the yoke command: it needs libpng and libjpeg")
    return()
endif()

find_package(CLI11 2.1 CONFIG)
if(NOT CLI11_FOUND)
    message(STATUS "Leaving out the yoke command: it needs CLI11")
    return()
endif()

add_executable(yoke_command)
yoke_configure(yoke_command)
yoke_optimise_lightly(yoke_command)
yoke_embed(yoke_command yoke/self_test.cl)
target_link_libraries(yoke_command PRIVATE
    yoke::fl yoke::io yoke_support CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(yoke_command PRIVATE YOKE_LIBRARIES_FROM_COMMAND="${to_libraries}")
add_dependencies(yoke_command yoke_platform_driver)
if(TARGET yoke::mpi)
    yoke_add_folders(yoke_command yoke EXCEPT yoke/cluster_absent.cpp)
    target_link_libraries(yoke_command PRIVATE yoke::mpi)
    add_dependencies(yoke_command yoke_platform_mpi_driver)
else()
    yoke_add_folders(yoke_command yoke EXCEPT yoke/cluster.cpp)
endif()
set_target_properties(yoke_command PROPERTIES
    OUTPUT_NAME yoke
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS yoke_command)
