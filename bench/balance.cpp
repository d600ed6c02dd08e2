#include "benchmarks.hpp"
#include "contenders/plain_rows.hpp"
#include "contenders/plain_stencil.hpp"
#include "contenders/yoke_rows.hpp"
#include "contenders/yoke_stencil.hpp"
#include "harness/sweep.hpp"

namespace yoke::bench {
namespace {

Result compare(const Machine& machine, const KernelCall& call, const Subject& subject,
               const RunDivided& run_round) {
    Result result = race_fixed_shares(machine, subject, call.bands(), run_round);
    result.facts["range"] = call.sizes;
    result.expect_within(1.05, "best_single");
    result.expect_within(1.10, "best_split");
    return result;
}

Result compare_rows(const Machine& machine, const RowJob& job) {
    YokeOnWraps yoke(make_runtime(machine), job, machine.footprints);
    PlainRows plain(machine, job, {1, 4, 16});
    Result result = compare(machine, job.call, yoke.subject(),
                            std::bind_front(&PlainRows::run_divided, &plain));
    result.facts["pipeline"] = plain.describe_pipeline();
    return result;
}

/// For a job that is all arithmetic, which two halves of a CPU should do nearly twice as fast.
Result compare_scaling(const Machine& machine, const RowJob& job) {
    Result result = compare_rows(machine, job);
    if (!machine.has_gpu() && machine.devices.size() == 2) result.expect_faster(1.8, "best_single");
    return result;
}

Result nbody(const Machine& machine) {
    return compare_scaling(machine, nbody_job(machine.pick<std::size_t>(512, 6144, 196'608)));
}

Result matrix_product(const Machine& machine) {
    return compare_rows(machine, matrix_product_job(machine.pick<std::size_t>(96, 512, 4096)));
}

Result mandelbrot(const Machine& machine) {
    return compare_scaling(machine, mandelbrot_job(machine.pick<std::size_t>(128, 1024, 6144),
                                                   machine.pick(64, 256, 16'384)));
}

Result stencil(const Machine& machine) {
    const StencilJob job(machine.pick<std::size_t>(128, 2048, 8192),
                         machine.pick<std::size_t>(5, 16, 128));
    YokeStencil yoke(make_runtime(machine), job, machine.footprints);
    PlainStencil plain(machine, job);
    Result result = compare(machine, job.call(), yoke.subject(),
                            std::bind_front(&PlainStencil::run_divided, &plain));
    result.facts["steps_per_round"] = job.steps();
    return result;
}

}  // namespace

std::vector<Case> balance_cases() {
    return {{"n-body", nbody},
            {"matrix product", matrix_product},
            {"Mandelbrot", mandelbrot},
            {"resident stencil", stencil}};
}

}  // namespace yoke::bench
