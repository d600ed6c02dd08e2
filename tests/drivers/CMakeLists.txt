find_file(YOKE_LAYER_HEADER CL/cl_layer.h HINTS ${OpenCL_INCLUDE_DIRS})
if(YOKE_LAYER_HEADER)
    # The test links it too, to steer it.
    add_library(driver_layer SHARED layer.cpp)
    yoke_configure(driver_layer)
    target_include_directories(driver_layer PRIVATE ${PROJECT_SOURCE_DIR}/tests ${OpenCL_INCLUDE_DIRS})
    target_compile_definitions(driver_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)

    add_executable(drivers_test)
    yoke_add_folders(drivers_test . EXCEPT layer.cpp)
    yoke_configure_test(drivers_test yoke_test_rig driver_layer GTest::gtest_main)
    yoke_embed(drivers_test portable.cl)
    target_compile_definitions(drivers_test PRIVATE $<$<TARGET_EXISTS:yoke_analyser>:YOKE_HAS_ANALYSER>)
    yoke_add_run(drivers_test COMMAND drivers_test
        ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:driver_layer> "POCL_DEVICES=pthread pthread")
else()
    message(STATUS "Leaving out drivers_test: it needs CL/cl_layer.h")
endif()

set(YOKE_INTEL_OPENCL "" CACHE FILEPATH "Intel's CPU runtime (libintelocl.so), to run some tests on")
yoke_add_run(api_test_on_intel COMMAND ${CMAKE_COMMAND}
    -DTEST=$<TARGET_FILE:api_test> -DLIBRARY=${YOKE_INTEL_OPENCL}
    -DFILTER=Backend.*:Division.*:Arguments.*:Inference.*:Model.Two*:LargeOffsets.*:Cutting.*:Alignment.*:Warnings.*
    -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/intel -P ${CMAKE_CURRENT_SOURCE_DIR}/one_driver.cmake)
if(NOT YOKE_INTEL_OPENCL)
    set_tests_properties(api_test_on_intel PROPERTIES DISABLED ON)
endif()
