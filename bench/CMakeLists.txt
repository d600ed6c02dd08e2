if(NOT YOKE_DESCRIBE_DIR)
    message(STATUS "Leaving out yoke-bench: it needs Boost 1.77")
    return()
endif()
find_package(CLI11 2.1 REQUIRED)

add_executable(yoke-bench)
yoke_configure(yoke-bench)
yoke_embed(yoke-bench
    kernels/accumulate.cl
    kernels/apps.cl
    kernels/chain.cl
    kernels/images.cl
    kernels/logistic.cl
    kernels/mandelbrot.cl
    kernels/matrix_product.cl
    kernels/nbody.cl
    kernels/saxpy.cl
    kernels/stencil.cl
    kernels/stream.cl
    kernels/busy_loop.cl
    kernels/typed.cl
    kernels/wave.cl
    ../examples/reel.cl)
# The host is the reference for kernels that round each operation.
target_compile_options(yoke-bench PRIVATE -ffp-contract=off)
target_include_directories(yoke-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(yoke-bench SYSTEM PRIVATE ${YOKE_OPENCL_HPP_DIR})
target_compile_definitions(yoke-bench PRIVATE
    CL_TARGET_OPENCL_VERSION=120
    CL_HPP_TARGET_OPENCL_VERSION=120
    CL_HPP_MINIMUM_OPENCL_VERSION=120
    CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(yoke-bench PRIVATE
    yoke CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenCL::OpenCL Threads::Threads
    ${CMAKE_DL_LIBS})

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
    target_link_libraries(yoke-bench PRIVATE OpenMP::OpenMP_CXX)
else()
    message(STATUS "The tuned baseline of yoke-bench apps copies on one thread: more need OpenMP")
endif()

if(TARGET yoke_analyser)
    add_dependencies(yoke-bench yoke_analyser)
endif()

if(TARGET yoke::fl)
    yoke_embed(yoke-bench kernels/filter.fl kernels/noise.fl kernels/per_instruction.cl)
    target_compile_definitions(yoke-bench PRIVATE YOKE_BENCH_FL)
    target_link_libraries(yoke-bench PRIVATE yoke_fl)
else()
    list(APPEND left_out fl.cpp contenders/per_instruction.cpp)
endif()

if(TARGET yoke_command)
    target_compile_definitions(yoke-bench PRIVATE YOKE_BENCH_PLATFORM)
    add_dependencies(yoke-bench yoke_command)
else()
    list(APPEND left_out platform.cpp)
endif()

if(YOKE_MPIRUN)
    yoke_add_folders(yoke-bench cluster)
    string(JOIN "\",\"" words ${YOKE_MPIRUN} --mca btl self,vader)
    target_compile_definitions(yoke-bench PRIVATE YOKE_BENCH_CLUSTER YOKE_MPIRUN_WORDS="${words}")
    # Simulated nodes stand behind the device interface.
    target_include_directories(yoke-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(yoke-bench PRIVATE yoke_mpi)
else()
    list(APPEND left_out cluster.cpp)
endif()

# One baseline is in CUDA. -DCMAKE_CUDA_COMPILER=NOTFOUND leaves it out.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    add_library(yoke_bench_cuda STATIC contenders/cuda_graph.cu)
    target_include_directories(yoke_bench_cuda PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_features(yoke_bench_cuda PRIVATE cuda_std_17)
    # So that the program runs on another machine, whatever its card, and with no toolkit.
    set_target_properties(yoke_bench_cuda PROPERTIES CUDA_ARCHITECTURES all-major)
    set_target_properties(yoke_bench_cuda yoke-bench PROPERTIES CUDA_RUNTIME_LIBRARY Static)
    target_link_libraries(yoke-bench PRIVATE yoke_bench_cuda)
    list(APPEND left_out contenders/cuda_graph_absent.cpp)
endif()

yoke_add_folders(yoke-bench . apps contenders harness jobs EXCEPT ${left_out})

if(YOKE_BUILD_TESTS)
    if(NOT TARGET yoke_analyser)
        set(footprints --declared)
    endif()
    foreach(benchmark IN ITEMS stream balance memory infer)
        yoke_add_run(bench.${benchmark} COMMAND yoke-bench ${benchmark} --quick ${footprints})
    endforeach()
    foreach(benchmark IN ITEMS apps launch repeat outofcore pipeline pool typed images)
        yoke_add_run(bench.${benchmark} COMMAND yoke-bench ${benchmark} --quick)
    endforeach()
    if(TARGET yoke::fl)
        yoke_add_run(bench.fl COMMAND yoke-bench fl --quick)
    endif()
    if(TARGET yoke_command)
        yoke_add_run(bench.platform COMMAND yoke-bench platform --quick --case round_trip)
    endif()
    if(YOKE_MPIRUN)
        yoke_add_run(bench.cluster COMMAND yoke-bench cluster --quick)
    endif()
    yoke_add_run(bench.declared COMMAND yoke-bench balance --quick --declared)
    # Margins between two devices that both have copies, and the JSON output.
    yoke_add_run(bench.stencil_on_copies COMMAND yoke-bench balance --quick --case stencil --json
        ENVIRONMENT YOKE_ZERO_COPY=0)
endif()
