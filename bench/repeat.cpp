#include <cstddef>
#include <memory>

#include "benchmarks.hpp"
#include "contenders/cuda_graph.hpp"
#include "contenders/plain_resident.hpp"
#include "contenders/yoke_resident.hpp"

namespace yoke::bench {
namespace {

// The cases that fold run on one device, so that their bits are compared with that device's own.

Result logistic_map(const Machine& machine) {
    const Machine gpu = machine.gpu_only();
    const ResidentJob job = logistic_job(gpu.pick<std::size_t>(4096, 65'536, 65'536),
                                         gpu.pick<std::size_t>(50, 500, 10'000));
    const ResidentChecker checker(gpu.lead_device(), job);
    YokeSequence yoke(make_runtime(gpu), job);
    PlainResident blocking(checker.program(), job, 1, PlainResident::Wait::after_each_launch);
    const std::unique_ptr<ResidentContender> graph =
        make_cuda_graph(gpu.lead_device().name(), job.initial_values(0), logistic_rate, job.rounds);

    std::vector<Baseline> baselines{
        {.name = "blocking", .run_round = checker.rounds_of(blocking), .period = 4}};
    if (graph) baselines.push_back({"cuda_graph", checker.rounds_of(*graph)});

    Result result = race(gpu, yoke.subject(checker), baselines);
    result.facts["repeats"] = job.rounds;
    if (gpu.has_gpu()) result.expect_faster(100, "blocking");
    if (graph) {
        result.expect_faster(1, "cuda_graph");
    } else {
        result.facts["skipped"] = "cuda_graph, which needs a build with nvcc and a CUDA device";
    }
    return result;
}

Result ping_pong_stencil(const Machine& machine) {
    // An odd number of rounds leaves the arrays exchanged from one run to the next.
    const ResidentJob job =
        wave_job(machine.pick<std::size_t>(64, 256, 256), machine.pick<std::size_t>(15, 501, 3001));
    const ResidentChecker checker(machine.lead_device(), job);
    YokeSequence yoke(make_runtime(machine), job);
    PlainResident raw(checker.program(), job);

    Result result = race(machine, yoke.subject(checker), {{"raw", checker.rounds_of(raw)}});
    result.facts["repeats"] = job.rounds;
    result.expect_within(1.15, "raw");
    return result;
}

Result element_wise_chain(const Machine& machine) {
    const Machine gpu = machine.gpu_only();
    const ResidentJob job = chain_job(gpu.pick<std::size_t>(1, 64, 1024));
    const ResidentChecker checker(gpu.lead_device(), job);
    YokeSequence yoke(make_runtime(gpu), job);
    YokeSequence unfolded(make_runtime(gpu), job, YokeSequence::Folding::off);

    Result result = race(gpu, yoke.subject(checker), {{"unfolded", checker.rounds_of(unfolded)}});
    result.facts["bytes"] = job.items() * sizeof(float);
    if (gpu.has_gpu()) result.expect_faster(5, "unfolded");
    return result;
}

}  // namespace

std::vector<Case> repeat_cases() {
    return {{"logistic map", logistic_map},
            {"ping-pong stencil", ping_pong_stencil},
            {"chain of 8 kernels", element_wise_chain}};
}

}  // namespace yoke::bench
