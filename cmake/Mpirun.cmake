# Sets YOKE_MPIRUN to the command with which tests and benchmarks start jobs, if the launcher is
# Open MPI's. Its flags keep a job on loopback, and let more ranks than cores share them.
execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
if(launcher MATCHES "Open MPI|OpenRTE")
    set(YOKE_MPIRUN ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe --bind-to none
        --mca pml ob1 --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo
        --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 0)
else()
    message(STATUS "Leaving out the tests and benchmarks that start mpirun: they need Open MPI's")
endif()
