if(NOT TARGET yoke::fl)
    message(STATUS "Leaving out the yoke command: it needs libpng and libjpeg")
    return()
endif()

find_package(CLI11 2.1 CONFIG)
if(NOT CLI11_FOUND)
    message(STATUS "Leaving out the yoke command: it needs CLI11")
    return()
endif()

add_executable(yoke_command
    yoke/array_argument.cpp
    yoke/build_words.cpp
    yoke/console.cpp
    yoke/devices_command.cpp
    yoke/fl_batch.cpp
    yoke/fl_command.cpp
    yoke/fl_request.cpp
    yoke/kernels_command.cpp
    yoke/main.cpp
    yoke/numbers.cpp
    yoke/numpy_types.cpp
    yoke/outputs.cpp
    yoke/run_command.cpp
    yoke/run_request.cpp
    yoke/self_test.cpp)
yoke_configure(yoke_command)
yoke_embed(yoke_command yoke/self_test.cl)
target_link_libraries(yoke_command PRIVATE
    yoke::fl yoke::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
if(TARGET yoke::mpi)
    target_sources(yoke_command PRIVATE yoke/cluster.cpp)
    target_link_libraries(yoke_command PRIVATE yoke::mpi)
else()
    target_sources(yoke_command PRIVATE yoke/cluster_absent.cpp)
endif()
set_target_properties(yoke_command PROPERTIES
    OUTPUT_NAME yoke
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS yoke_command)
