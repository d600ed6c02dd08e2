function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The arguments are the consumer's options.
function(build_and_run_consumer)
    run(${CMAKE_CTEST_COMMAND}
        --build-and-test ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/consumer ${WORK_DIR}/consumer
        --build-generator ${GENERATOR}
        --build-options -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS}" ${ARGN}
        --test-command consumer)
endfunction()

# It is moved afterwards, since an installation must not depend on where it was first put.
set(prefix ${WORK_DIR}/prefix)
function(install_in_prefix)
    run(${CMAKE_COMMAND} --install ${YOKE_BUILD_DIR} --prefix ${WORK_DIR}/staged)
    file(RENAME ${WORK_DIR}/staged ${prefix})
endfunction()

file(REMOVE_RECURSE ${WORK_DIR})
