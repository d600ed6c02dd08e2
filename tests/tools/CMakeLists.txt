add_library(yoke_test_files INTERFACE)
target_compile_definitions(yoke_test_files INTERFACE
    YOKE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(yoke_test_files INTERFACE yoke::io yoke)

yoke_add_test(io_test
    SOURCES image_test.cpp npy_test.cpp output_file_test.cpp
    LIBRARIES yoke_test_files)

if(TARGET yoke_command)
    yoke_add_test(command_test
        SOURCES command.cpp devices_command_test.cpp fl_command_test.cpp kernels_command_test.cpp
                run_command_test.cpp
        LIBRARIES yoke_test_files fmt::fmt nlohmann_json::nlohmann_json)
    target_compile_definitions(command_test PRIVATE YOKE_COMMAND="$<TARGET_FILE:yoke_command>")
    add_dependencies(command_test yoke_command)
    if(YOKE_MPIRUN)
        target_sources(command_test PRIVATE cluster_command_test.cpp)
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
