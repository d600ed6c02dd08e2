find_package(GTest REQUIRED CONFIG)

# Every test keeps its compiled kernels in the build tree.
set(YOKE_TEST_ENVIRONMENT
    YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/yoke
    POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl)

function(yoke_configure_test target)
    yoke_configure(${target})
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock)
    if(TARGET yoke_analyser)
        add_dependencies(${target} yoke_analyser)
    endif()
    # Optimising tests takes longer than it saves.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endfunction()

# The arguments are as for add_test(), after the name. ENVIRONMENT adds variables.
function(yoke_add_run name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    # Under ThreadSanitizer the longest take a quarter of an hour on two busy cores.
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${YOKE_TEST_ENVIRONMENT};${arg_ENVIRONMENT}" TIMEOUT 2400)
endfunction()

# One GoogleTest executable, run as one test. FOLDERS and EXCEPT are as for yoke_add_folders().
function(yoke_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;EXCEPT;LIBRARIES")
    add_executable(${name})
    yoke_add_folders(${name} ${arg_FOLDERS} EXCEPT ${arg_EXCEPT})
    yoke_configure_test(${name} ${arg_LIBRARIES} GTest::gtest_main)
    yoke_add_run(${name} COMMAND ${name})
endfunction()

# Tests that several executables have.
function(yoke_add_test_objects name)
    add_library(${name} OBJECT ${ARGN})
    yoke_configure_test(${name} yoke_test_rig)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ${YOKE_UNITY_BUILD})
endfunction()

yoke_add_test(plan_test FOLDERS plan LIBRARIES yoke)
yoke_add_test(program_test FOLDERS program LIBRARIES yoke fmt::fmt)

add_library(yoke_test_rig STATIC support/rig.cpp)
yoke_configure_test(yoke_test_rig)
yoke_embed(yoke_test_rig support/kernels.cl)
target_link_libraries(yoke_test_rig PUBLIC yoke GTest::gmock)

yoke_add_test_objects(model_tests api/model_test.cpp)
yoke_embed(model_tests api/model.cl)
yoke_add_test(api_test FOLDERS api device EXCEPT api/model_test.cpp
    LIBRARIES model_tests yoke_test_rig OpenCL::OpenCL nlohmann_json::nlohmann_json)
target_sources(api_test PRIVATE support/allocations.cpp)
yoke_embed(api_test api/arguments.cl api/check.cl api/ids.cl api/inference.cl)
# The longest tests start first, so that the others fill the time beside them.
set_tests_properties(api_test PROPERTIES COST 100)

# PoCL's basic devices run commands in the calling thread, which its usual ones do not.
yoke_add_run(api_test_on_basic_devices COMMAND api_test --gtest_filter=Model.Three*
    ENVIRONMENT "POCL_DEVICES=basic basic")

find_file(YOKE_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind /usr/local/lib)
find_file(YOKE_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors)
yoke_add_run(api_test_with_oclgrind COMMAND ${CMAKE_COMMAND}
    -DTEST=$<TARGET_FILE:api_test> -DFILTER=Division.*:Arguments.*:Backend.*:Inference.*:Model.Two*:Program.A*
    -DOCLGRIND=${YOKE_OCLGRIND} -DPOCL_ICD=${YOKE_POCL_ICD}
    -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/oclgrind -P ${CMAKE_CURRENT_SOURCE_DIR}/second_vendor.cmake)
if(NOT YOKE_OCLGRIND OR NOT YOKE_POCL_ICD)
    set_tests_properties(api_test_with_oclgrind PROPERTIES DISABLED ON)
endif()

add_subdirectory(faults)
add_subdirectory(flow)
add_subdirectory(library)
add_subdirectory(docs)
add_subdirectory(typed)
if(TARGET yoke_analyser)
    add_subdirectory(infer)
endif()
if(TARGET yoke::mpi)
    add_subdirectory(cluster)
endif()
if(TARGET yoke::fl)
    add_subdirectory(fl)
    add_subdirectory(tools)
endif()
add_subdirectory(package)

option(YOKE_BUILD_FUZZERS "Build the fuzzers, which need Clang" OFF)
if(YOKE_BUILD_FUZZERS)
    add_subdirectory(fuzz)
endif()
