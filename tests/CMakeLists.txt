find_package(GTest REQUIRED CONFIG)

# GoogleMock's header is read once for all tests.
if(YOKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_library(yoke_test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    yoke_configure(yoke_test_headers)
    target_link_libraries(yoke_test_headers PRIVATE GTest::gmock)
    target_compile_options(yoke_test_headers PRIVATE -O0)
    target_precompile_headers(yoke_test_headers PRIVATE
        <gmock/gmock.h> <filesystem> <future> <random> <ranges>)
endif()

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
    if(TARGET yoke_test_headers)
        target_precompile_headers(${target} REUSE_FROM yoke_test_headers)
    endif()
endfunction()

# One GoogleTest executable, run as one test. FOLDERS and EXCEPT are as for yoke_add_folders(), and
# RUN has options of yoke_add_run().
function(yoke_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;EXCEPT;LIBRARIES;RUN")
    add_executable(${name})
    yoke_add_folders(${name} ${arg_FOLDERS} EXCEPT ${arg_EXCEPT})
    yoke_configure_test(${name} ${arg_LIBRARIES} GTest::gtest_main)
    yoke_add_run(${name} COMMAND ${name} ${arg_RUN})
endfunction()

# Tests that several executables have.
function(yoke_add_test_objects name)
    add_library(${name} OBJECT ${ARGN})
    yoke_configure_test(${name} yoke_test_rig)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ${YOKE_UNITY_BUILD})
endfunction()

yoke_add_test(plan_test FOLDERS plan LIBRARIES yoke)

add_library(yoke_test_rig STATIC support/rig.cpp)
yoke_configure_test(yoke_test_rig)
target_include_directories(yoke_test_rig SYSTEM PUBLIC ${YOKE_OPENCL_HPP_DIR})
yoke_embed(yoke_test_rig support/kernels.cl)
target_link_libraries(yoke_test_rig PUBLIC yoke GTest::gmock)

yoke_add_test(program_test FOLDERS program LIBRARIES yoke_test_rig fmt::fmt RUN SPECIALISED)
yoke_embed(program_test program/ranges.cl)

yoke_add_test_objects(model_tests api/model_test.cpp)
yoke_embed(model_tests api/model.cl)
yoke_add_test(api_test FOLDERS api device EXCEPT api/model_test.cpp RUN SPECIALISED COST 100
    LIBRARIES model_tests yoke_test_rig OpenCL::OpenCL nlohmann_json::nlohmann_json)
target_sources(api_test PRIVATE support/allocations.cpp)
yoke_embed(api_test api/arguments.cl api/check.cl api/ids.cl api/indirect.cl api/inference.cl
    api/loops.cl api/packed.cl)

# The random programs run in full once. Other drivers and transports take a part of them.
set(few_programs YOKE_MODEL_PERCENT=20)

# PoCL's basic devices run commands in the calling thread, which its usual ones do not.
yoke_add_run(api_test_on_basic_devices COMMAND api_test --gtest_filter=Model.Three*
    ENVIRONMENT "POCL_DEVICES=basic basic" ${few_programs})

find_file(YOKE_OCLGRIND liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind /usr/local/lib)
find_file(YOKE_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors)
yoke_add_run(api_test_with_oclgrind COMMAND ${CMAKE_COMMAND}
    -DTEST=$<TARGET_FILE:api_test> -DFILTER=Division.*:Arguments.*:Backend.*:Inference.*:Packed.D*:Model.Two*:Program.A*
    -DOCLGRIND=${YOKE_OCLGRIND} -DPOCL_ICD=${YOKE_POCL_ICD}
    -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/oclgrind -P ${CMAKE_CURRENT_SOURCE_DIR}/second_vendor.cmake
    SPECIALISED ENVIRONMENT ${few_programs})
if(NOT YOKE_OCLGRIND OR NOT YOKE_POCL_ICD)
    set_tests_properties(api_test_with_oclgrind PROPERTIES DISABLED ON)
endif()

add_subdirectory(drivers)
add_subdirectory(faults)
add_subdirectory(flow)
add_subdirectory(library)
add_subdirectory(docs)
add_subdirectory(typed)
if(TARGET yoke_analyser)
    add_subdirectory(image)
    add_subdirectory(infer)
endif()
if(TARGET yoke::mpi)
    add_subdirectory(cluster)
endif()
if(TARGET yoke::fl)
    add_subdirectory(fl)
    add_subdirectory(tools)
endif()
if(TARGET yoke_command AND TARGET yoke_analyser)
    add_subdirectory(platform)
endif()
add_subdirectory(package)

option(YOKE_BUILD_FUZZERS "Build the fuzzers, which need Clang" OFF)
if(YOKE_BUILD_FUZZERS)
    add_subdirectory(fuzz)
endif()
