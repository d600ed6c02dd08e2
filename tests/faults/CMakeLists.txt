find_file(YOKE_LAYER_HEADER CL/cl_layer.h HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT YOKE_LAYER_HEADER)
    message(STATUS "Leaving out sweep_test: it needs CL/cl_layer.h")
    return()
endif()

# The test links it too, to steer it.
add_library(fault_layer SHARED layer.cpp)
yoke_configure(fault_layer)
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR}/tests ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(fault_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)

add_executable(sweep_test sweep_test.cpp)
yoke_configure_test(sweep_test yoke_test_rig fault_layer GTest::gtest_main)
yoke_add_run(sweep_test COMMAND sweep_test ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:fault_layer>)
