include(${CMAKE_CURRENT_SOURCE_DIR}/FindClang.cmake)
if(NOT TARGET yoke_clang)
    message(STATUS "Leaving out the kernel analyser: "
                   "it needs the development files of LLVM and clang, from 16 to 19")
    return()
endif()

add_executable(yoke_analyser ${PROJECT_SOURCE_DIR}/src/infer/summary_json.cpp)
yoke_add_folders(yoke_analyser .)
yoke_configure(yoke_analyser)
yoke_optimise_lightly(yoke_analyser)
yoke_embed(yoke_analyser ${opencl_base_header} locate.cl)

# It uses the library's headers, but does not link it: that would load OpenCL.
target_include_directories(yoke_analyser PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_analyser PRIVATE yoke_clang nlohmann_json::nlohmann_json)
set_target_properties(yoke_analyser PROPERTIES
    OUTPUT_NAME yoke-analyser
    RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/yoke>
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS yoke_analyser DESTINATION libexec/yoke)
