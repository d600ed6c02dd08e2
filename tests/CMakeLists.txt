find_package(GTest REQUIRED CONFIG)

# Every test keeps its compiled kernels in the build tree.
set(YOKE_TEST_ENVIRONMENT
    YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/yoke
    POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl)

# One GoogleTest executable, run as one test.
function(yoke_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    yoke_configure(${name})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
    # Optimising tests takes longer than it saves.
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${YOKE_TEST_ENVIRONMENT}" TIMEOUT 900)
endfunction()

yoke_add_test(plan_test LIBRARIES yoke::yoke SOURCES
    plan/balancer_test.cpp
    plan/footprint_test.cpp
    plan/grid_test.cpp
    plan/habits_test.cpp
    plan/placer_test.cpp
    plan/region_test.cpp
    plan/simulation.cpp)

yoke_add_test(program_test LIBRARIES yoke::yoke fmt::fmt SOURCES
    program/binary_cache_test.cpp
    program/rewrite_test.cpp
    program/source_test.cpp
    program/usage_test.cpp)

add_library(yoke_test_rig STATIC support/rig.cpp)
yoke_configure(yoke_test_rig)
yoke_embed(yoke_test_rig support/kernels.cl)
target_include_directories(yoke_test_rig PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_test_rig PUBLIC yoke::yoke GTest::gmock)

yoke_add_test(api_test LIBRARIES yoke_test_rig OpenCL::OpenCL nlohmann_json::nlohmann_json SOURCES
    api/argument_test.cpp
    api/array_test.cpp
    api/check_test.cpp
    api/device_test.cpp
    api/division_test.cpp
    api/failure_test.cpp
    api/inference_test.cpp
    api/model_test.cpp
    api/out_of_core_test.cpp
    api/program_test.cpp
    api/repeat_test.cpp
    api/trace_test.cpp
    device/backend_test.cpp
    support/allocations.cpp)
yoke_embed(api_test api/arguments.cl api/check.cl api/ids.cl api/inference.cl)
# The longest tests start first, so that the others fill the time beside them.
set_tests_properties(api_test PROPERTIES COST 100)

# PoCL's basic devices run commands in the calling thread, which its usual ones do not.
add_test(NAME api_test_on_basic_devices COMMAND api_test --gtest_filter=Model.Three*)
set_tests_properties(api_test_on_basic_devices PROPERTIES
    ENVIRONMENT "${YOKE_TEST_ENVIRONMENT};POCL_DEVICES=basic basic" TIMEOUT 900)

find_file(YOKE_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind /usr/local/lib)
find_file(YOKE_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors)
add_test(NAME api_test_with_oclgrind COMMAND ${CMAKE_COMMAND}
    -DTEST=$<TARGET_FILE:api_test> -DFILTER=Division.*:Arguments.*:Backend.*:Inference.*:Model.Two*:Program.A*
    -DOCLGRIND=${YOKE_OCLGRIND} -DPOCL_ICD=${YOKE_POCL_ICD}
    -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/oclgrind -P ${CMAKE_CURRENT_SOURCE_DIR}/second_vendor.cmake)
set_tests_properties(api_test_with_oclgrind PROPERTIES
    ENVIRONMENT "${YOKE_TEST_ENVIRONMENT}" TIMEOUT 900)
if(NOT YOKE_OCLGRIND OR NOT YOKE_POCL_ICD)
    set_tests_properties(api_test_with_oclgrind PROPERTIES DISABLED ON)
endif()

add_subdirectory(flow)
add_subdirectory(library)
add_subdirectory(typed)
if(TARGET yoke_analyser)
    add_subdirectory(infer)
endif()
if(TARGET yoke::fl)
    add_subdirectory(fl)
    add_subdirectory(tools)
endif()
add_subdirectory(package)
