set(YOKE_TEST_CACHE_DIR ${PROJECT_BINARY_DIR}/cache CACHE PATH "Where tests keep compiled kernels")

# Adds a test that runs COMMAND. ENVIRONMENT adds variables, and COST has the longest start first.
#
# PoCL compiles a kernel anew for each shape of launch, which is most of a test's time. That is
# turned off but for tests that are SPECIALISED, which hold yoke's rewrites against its optimiser.
function(yoke_add_run name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SPECIALISED" "COST" "COMMAND;ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    set(environment ${arg_ENVIRONMENT}
        YOKE_CACHE_DIR=${YOKE_TEST_CACHE_DIR}/yoke
        POCL_CACHE_DIR=${YOKE_TEST_CACHE_DIR}/pocl
        POCL_WORK_GROUP_SPECIALIZATION=$<BOOL:${arg_SPECIALISED}>)
    # Under ThreadSanitizer the longest take a quarter of an hour on two busy cores.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 2400)
    if(arg_COST)
        set_tests_properties(${name} PROPERTIES COST ${arg_COST})
    endif()
endfunction()
