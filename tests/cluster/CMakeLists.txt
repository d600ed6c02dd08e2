yoke_add_test(protocol_test LIBRARIES yoke_mpi)
target_sources(protocol_test PRIVATE protocol_test.cpp)

if(NOT YOKE_MPIRUN)
    return()
endif()
set(over_shared_memory ${YOKE_MPIRUN} --mca btl self,vader)
set(over_tcp ${YOKE_MPIRUN} --mca btl self,tcp)

# Rank 0 runs the tests, on the devices of all ranks.
add_executable(cluster_test world_main.cpp cluster_test.cpp)
yoke_configure_test(cluster_test model_tests flow_tests yoke_test_rig yoke_mpi)
set(program $<TARGET_FILE:cluster_test>)
set(flows Sequences.*:Pool.Random*:*PipelineSweep*)
if(TARGET image_flow_tests)
    target_link_libraries(cluster_test PRIVATE image_flow_tests)
    string(APPEND flows :Image*)
endif()
yoke_add_run(cluster_test_alone COMMAND ${over_tcp} -n 1 ${program}
    --gtest_filter=Cluster.*:Model.Two* ENVIRONMENT ${few_programs})
yoke_add_run(cluster_test_over_shared_memory COMMAND ${over_shared_memory} -n 3 ${program}
    --gtest_filter=Cluster.*:Huge.*:Model.*:${flows} ENVIRONMENT ${few_programs} COST 50)
yoke_add_run(cluster_test_over_tcp COMMAND ${over_tcp} -n 2 ${program}
    --gtest_filter=Cluster.*:Model.T*:Model.Large* ENVIRONMENT ${few_programs})
# A rank then serves its CPU as it would a card, through buffers of its own.
yoke_add_run(cluster_test_on_copies COMMAND ${over_tcp} -n 3 ${program}
    --gtest_filter=Cluster.*:Model.Three*:Model.Large* ENVIRONMENT YOKE_ZERO_COPY=0 ${few_programs})

# Every rank runs the tests, in a program that starts MPI itself.
add_executable(collective_test collective_test.cpp)
yoke_configure_test(collective_test yoke_test_rig yoke_mpi)
yoke_add_run(collective_test COMMAND ${over_shared_memory} -n 3 $<TARGET_FILE:collective_test>)

add_executable(failing_job failing_job.cpp)
yoke_configure_test(failing_job yoke_test_rig yoke_mpi)
