find_package(PNG)
find_package(JPEG)
if(NOT PNG_FOUND OR NOT JPEG_FOUND)
    message(STATUS "Leaving out the yoke command: it needs libpng and libjpeg")
    return()
endif()

add_library(yoke_io STATIC
    io/file_format.cpp
    io/image.cpp
    io/input_file.cpp
    io/jpeg.cpp
    io/npy.cpp
    io/npy_header.cpp
    io/output_file.cpp
    io/png.cpp
    io/python_literal.cpp)
add_library(yoke::io ALIAS yoke_io)
yoke_configure(yoke_io)
target_include_directories(yoke_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(yoke_io PUBLIC yoke::yoke PRIVATE fmt::fmt PNG::PNG JPEG::JPEG)

find_package(CLI11 2.1 CONFIG)
if(NOT CLI11_FOUND)
    message(STATUS "Leaving out the yoke command: it needs CLI11")
    return()
endif()

add_executable(yoke_command
    yoke/array_argument.cpp
    yoke/build_words.cpp
    yoke/devices_command.cpp
    yoke/kernels_command.cpp
    yoke/main.cpp
    yoke/numbers.cpp
    yoke/numpy_types.cpp
    yoke/run_command.cpp
    yoke/run_request.cpp
    yoke/self_test.cpp)
yoke_configure(yoke_command)
yoke_embed(yoke_command yoke/self_test.cl)
target_link_libraries(yoke_command PRIVATE
    yoke::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(yoke_command PROPERTIES
    OUTPUT_NAME yoke
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS yoke_command)
