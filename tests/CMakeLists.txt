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

yoke_add_test(program_test LIBRARIES yoke::yoke fmt::fmt SOURCES
    program/binary_cache_test.cpp
    program/rewrite_test.cpp
    program/source_test.cpp
    program/usage_test.cpp)

if(YOKE_BUILD_TOOLS)
    add_subdirectory(tools)
endif()
add_subdirectory(package)
