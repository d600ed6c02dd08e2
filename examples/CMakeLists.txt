# Builds NAME.cpp with NAME.cl embedded. As a test it runs on three devices with separate memory.
function(yoke_add_example name)
    cmake_parse_arguments(PARSE_ARGV 1 example "" "" "LIBRARIES;KERNELS;TEST_ARGUMENTS")
    set(target example_${name})
    add_executable(${target} ${name}.cpp)
    yoke_configure(${target})
    yoke_embed(${target} ${name}.cl ${example_KERNELS})
    target_link_libraries(${target} PRIVATE yoke::yoke ${example_LIBRARIES})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
    if(YOKE_BUILD_TESTS)
        yoke_add_run(${target} COMMAND ${target} ${example_TEST_ARGUMENTS}
            ENVIRONMENT YOKE_DEVICES=0,0,0 YOKE_SHARES=1,2,3 YOKE_ZERO_COPY=0)
    endif()
endfunction()

yoke_add_example(saxpy)
yoke_add_example(heat)
yoke_add_example(histogram)
yoke_add_example(jacobi)
yoke_add_example(collatz)
if(TARGET yoke::mpi)
    # Its test is in tests/tools, with the others that start mpirun.
    add_executable(example_heat_cluster heat.cpp)
    yoke_configure(example_heat_cluster)
    yoke_embed(example_heat_cluster heat.cl)
    target_compile_definitions(example_heat_cluster PRIVATE ON_CLUSTER)
    target_link_libraries(example_heat_cluster PRIVATE yoke::mpi)
    set_target_properties(example_heat_cluster PROPERTIES OUTPUT_NAME heat_cluster)
endif()
if(YOKE_DESCRIBE_DIR)
    yoke_add_example(particles)
    target_include_directories(example_particles SYSTEM PRIVATE ${YOKE_DESCRIBE_DIR})
endif()
if(TARGET yoke::io)
    yoke_add_example(reel
        LIBRARIES yoke::io fmt::fmt
        TEST_ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/pictures frames)
    if(YOKE_BUILD_TESTS)
        set(data ${PROJECT_SOURCE_DIR}/tests/tools/data)
        file(COPY ${data}/orange.jpg ${data}/palette.png ${data}/rgb.png ${data}/rgba.png
             ${data}/ramp.npy DESTINATION pictures)
    endif()
    yoke_add_example(paint
        LIBRARIES yoke::io fmt::fmt
        KERNELS landscape.cl
        TEST_ARGUMENTS painting.png)
endif()

# These two are plain OpenCL programs, for `yoke exec`. Their arrays are twice what a device may hold.
if(YOKE_BUILD_TESTS AND TARGET yoke_command AND TARGET yoke_analyser)
    set(exec $<TARGET_FILE:yoke_command> exec --devices 0,0 --shares 1,2 --zero-copy 0 --memory-limit 2M)

    function(yoke_has_pyopencl result python)
        execute_process(COMMAND ${python} -c "import pyopencl, mako" RESULT_VARIABLE status ERROR_QUIET)
        if(NOT status EQUAL 0)
            set(${result} FALSE PARENT_SCOPE)
        endif()
    endfunction()
    find_program(YOKE_PYTHON python3 VALIDATOR yoke_has_pyopencl)
    yoke_add_run(example_python COMMAND ${exec} ${YOKE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/blur.py
        ENVIRONMENT XDG_CACHE_HOME=${YOKE_TEST_CACHE_DIR})
    if(NOT YOKE_PYTHON)
        set_tests_properties(example_python PROPERTIES DISABLED ON)
    endif()

    find_program(YOKE_MCS mcs)
    find_program(YOKE_MONO mono)
    yoke_add_run(example_csharp COMMAND ${exec} ${YOKE_MONO} Saxpy.exe)
    if(YOKE_MCS AND YOKE_MONO)
        add_custom_command(OUTPUT Saxpy.exe DEPENDS Saxpy.cs
            COMMAND ${YOKE_MCS} -warnaserror -out:Saxpy.exe ${CMAKE_CURRENT_SOURCE_DIR}/Saxpy.cs)
        add_custom_target(example_csharp ALL DEPENDS Saxpy.exe)
    else()
        set_tests_properties(example_csharp PROPERTIES DISABLED ON)
    endif()
endif()
