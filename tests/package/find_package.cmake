include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
install_in_prefix()

# The installed analyser must be the one that is used, and not the build tree's: this one leaves a mark.
set(analyser ${prefix}/libexec/yoke/yoke-analyser)
if(EXISTS ${analyser})
    file(RENAME ${analyser} ${analyser}.real)
    file(WRITE ${analyser} "#!/bin/sh\ntouch \"$0.ran\"\nexec \"$0.real\" \"$@\"\n")
    file(CHMOD ${analyser} PERMISSIONS OWNER_READ OWNER_EXECUTE)
endif()

build_and_run_consumer(-DCMAKE_PREFIX_PATH=${prefix} -DWITH_FL=${WITH_FL} -DWITH_MPI=${WITH_MPI})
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
    # Under the platform, it is the only one that a program is shown.
    execute_process(COMMAND ${prefix}/${COMMAND_PATH} exec ${prefix}/${COMMAND_PATH} devices --test
        OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
    if(NOT listing MATCHES "yoke \\(")
        message(FATAL_ERROR "The installed platform was not used: ${listing}")
    endif()
endif()
