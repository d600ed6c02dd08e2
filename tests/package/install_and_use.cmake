# Installs the build, then builds and runs an outside project against the installation.

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK_DIR})
run(${CMAKE_COMMAND} --install ${YOKE_BUILD_DIR} --prefix ${WORK_DIR}/staged)

# An installation must not depend on where it was first put.
set(prefix ${WORK_DIR}/prefix)
file(RENAME ${WORK_DIR}/staged ${prefix})

# The installed analyser must be the one that is used, and not the build tree's: this one leaves a mark.
set(analyser ${prefix}/libexec/yoke/yoke-analyser)
if(EXISTS ${analyser})
    file(RENAME ${analyser} ${analyser}.real)
    file(WRITE ${analyser} "#!/bin/sh\ntouch \"$0.ran\"\nexec \"$0.real\" \"$@\"\n")
    file(CHMOD ${analyser} PERMISSIONS OWNER_READ OWNER_EXECUTE)
endif()

run(${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_LIST_DIR}/consumer ${WORK_DIR}/consumer
    --build-generator ${GENERATOR}
    --build-options
        -DCMAKE_PREFIX_PATH=${prefix}
        -DCMAKE_CXX_COMPILER=${COMPILER}
        "-DCMAKE_CXX_FLAGS=${FLAGS}"
        -DWITH_FL=${WITH_FL}
        -DWITH_MPI=${WITH_MPI}
    --test-command consumer)
if(WITH_FL)
    run(${WORK_DIR}/consumer/fl_consumer ${WORK_DIR}/texture.png)
endif()
if(WITH_MPI)
    run(${CMAKE_COMMAND} -E env OMPI_MCA_oob_tcp_if_include=lo ${WORK_DIR}/consumer/mpi_consumer)
endif()

if(EXISTS ${analyser} AND NOT EXISTS ${analyser}.ran)
    message(FATAL_ERROR "The installed analyser was not found")
endif()

if(COMMAND_PATH)
    run(${prefix}/${COMMAND_PATH} devices)
endif()
