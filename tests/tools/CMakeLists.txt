add_library(yoke_test_files INTERFACE)
target_compile_definitions(yoke_test_files INTERFACE
    YOKE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(yoke_test_files INTERFACE yoke::io yoke)

set(io_tests
    csv_test.cpp image_test.cpp npy_test.cpp npz_test.cpp orientation_test.cpp output_file_test.cpp
    value_conversion_test.cpp)
add_executable(io_test ${io_tests})
set_target_properties(io_test PROPERTIES UNITY_BUILD ${YOKE_UNITY_BUILD})
yoke_configure_test(io_test yoke_test_files GTest::gtest_main)
yoke_add_run(io_test COMMAND io_test)

if(TARGET yoke_command)
    if(NOT YOKE_MPIRUN)
        set(left_out cluster_command_test.cpp)
    endif()
    yoke_add_test(command_test FOLDERS . EXCEPT ${io_tests} ${left_out}
        LIBRARIES yoke_test_files fmt::fmt nlohmann_json::nlohmann_json)
    target_compile_definitions(command_test PRIVATE YOKE_COMMAND="$<TARGET_FILE:yoke_command>")
    add_dependencies(command_test yoke_command)
    if(YOKE_MPIRUN)
        string(JOIN " " mpirun ${YOKE_MPIRUN} --mca btl self,tcp)
        set(definitions YOKE_MPIRUN="${mpirun}" YOKE_FAILING_JOB="$<TARGET_FILE:failing_job>")
        add_dependencies(command_test failing_job)
        if(YOKE_BUILD_EXAMPLES)
            list(APPEND definitions YOKE_HEAT_EXAMPLE="$<TARGET_FILE:example_heat_cluster>")
            add_dependencies(command_test example_heat_cluster)
        endif()
        target_compile_definitions(command_test PRIVATE ${definitions})
    endif()
endif()
