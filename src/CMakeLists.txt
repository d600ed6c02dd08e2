add_library(yoke
    api/argument.cpp
    api/array.cpp
    api/devices.cpp
    api/element.cpp
    api/event.cpp
    api/for_each.cpp
    api/kernel.cpp
    api/library.cpp
    api/opencl.cpp
    api/pipeline.cpp
    api/pool.cpp
    api/range.cpp
    api/ranking.cpp
    api/report.cpp
    api/runtime.cpp
    api/sequence.cpp
    device/opencl/api.cpp
    device/opencl/backend.cpp
    device/opencl/discovery.cpp
    device/opencl/module.cpp
    device/opencl/queue.cpp
    device/opencl/quirks.cpp
    device/selector.cpp
    flow/pipeline/meter.cpp
    flow/pipeline/pipeline_state.cpp
    flow/pipeline/slots.cpp
    flow/pipeline/wiring.cpp
    flow/pool/lot.cpp
    flow/pool/pool_state.cpp
    flow/sequence/cycle.cpp
    flow/sequence/fold.cpp
    flow/sequence/fold_cache.cpp
    flow/sequence/fold_shape.cpp
    flow/sequence/fold_text.cpp
    flow/sequence/folded_kernel.cpp
    flow/sequence/pace.cpp
    flow/sequence/proof.cpp
    flow/sequence/recording.cpp
    flow/sequence/roles.cpp
    flow/sequence/run_ledger.cpp
    flow/sequence/schedule.cpp
    flow/sequence/sequence_state.cpp
    flow/sequence/survey.cpp
    infer/analyser.cpp
    infer/analysis.cpp
    infer/branches.cpp
    infer/evaluator.cpp
    infer/evaluator_loops.cpp
    infer/evaluator_values.cpp
    infer/facts.cpp
    infer/inference.cpp
    infer/linear.cpp
    infer/shapes.cpp
    infer/summary_json.cpp
    launch/aliasing.cpp
    launch/argument_use.cpp
    launch/binding.cpp
    launch/check.cpp
    launch/deal.cpp
    launch/declared.cpp
    launch/decoy.cpp
    launch/demand.cpp
    launch/dispatch.cpp
    launch/division.cpp
    launch/explain.cpp
    launch/finding.cpp
    launch/fit.cpp
    launch/footprints.cpp
    launch/geometry.cpp
    launch/issuer.cpp
    launch/kernel_state.cpp
    launch/launch.cpp
    launch/queue_choice.cpp
    launch/reduction.cpp
    launch/rehearsal.cpp
    launch/routine.cpp
    launch/seating.cpp
    library/contents.cpp
    library/element_types.cpp
    library/folder.cpp
    library/library_file.cpp
    library/library_state.cpp
    library/scan.cpp
    plan/balancer.cpp
    plan/cost.cpp
    plan/dealer.cpp
    plan/estimates.cpp
    plan/far_ids.cpp
    plan/footprint.cpp
    plan/grid.cpp
    plan/habits.cpp
    plan/placer.cpp
    plan/region.cpp
    program/binary_cache.cpp
    program/build_log.cpp
    program/built_program.cpp
    program/compiler.cpp
    program/expander.cpp
    program/functions.cpp
    program/helpers.cpp
    program/lexer.cpp
    program/origins.cpp
    program/outline.cpp
    program/program_state.cpp
    program/rewrite.cpp
    program/signature.cpp
    program/signature_json.cpp
    program/source.cpp
    program/text_file.cpp
    program/usage.cpp
    runtime/array_handle.cpp
    runtime/backlog.cpp
    runtime/copying.cpp
    runtime/core.cpp
    runtime/device_memory.cpp
    runtime/directory.cpp
    runtime/evictor.cpp
    runtime/executor.cpp
    runtime/filling.cpp
    runtime/host_storage.cpp
    runtime/job.cpp
    runtime/mover.cpp
    runtime/notifier.cpp
    runtime/routes.cpp
    runtime/scheduler.cpp
    runtime/settings.cpp
    runtime/staging.cpp
    runtime/timeline.cpp
    support/bulk_copy.cpp
    support/log.cpp
    support/nearest.cpp
    support/process.cpp
    support/text.cpp
    support/trace.cpp
    support/worker.cpp
    typed/declarations.cpp
    typed/kernel_text.cpp
    typed/recorder.cpp
    typed/traced_kernels.cpp
    typed/uses.cpp
)
add_library(yoke::yoke ALIAS yoke)
yoke_configure(yoke)
yoke_embed(yoke api/ranking.cl)
yoke_embed(yoke
    program/helpers/atomic.h
    program/helpers/complex.h
    program/helpers/group.h
    program/helpers/random.h
    program/helpers/sample.h)

target_include_directories(yoke
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Header-only, so users of the installed library need none of them.
target_include_directories(yoke SYSTEM PRIVATE
    ${YOKE_OPENCL_HPP_DIR} ${YOKE_XXHASH_DIR}
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(yoke PRIVATE OpenCL::OpenCL fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Without this, position-independent code inlines none of its own functions.
target_compile_options(yoke PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
set_source_files_properties(api/runtime.cpp PROPERTIES
    COMPILE_DEFINITIONS YOKE_VERSION="${PROJECT_VERSION}")
set(analyser libexec/yoke/yoke-analyser)
set_property(SOURCE infer/analyser.cpp PROPERTY COMPILE_DEFINITIONS
    YOKE_ANALYSER_IN_PREFIX="${analyser}"
    YOKE_ANALYSER_INSTALLED="${CMAKE_INSTALL_PREFIX}/${analyser}"
    YOKE_ANALYSER_BUILT="${PROJECT_BINARY_DIR}/${analyser}")
set_target_properties(yoke PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
