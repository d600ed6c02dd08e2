#include <cmath>
#include <thread>

#include "benchmarks.hpp"
#include "cluster/simulated_node.hpp"
#include "contenders/yoke_call.hpp"
#include "harness/job_process.hpp"
#include "harness/race.hpp"
#include "jobs/stencil.hpp"

namespace yoke::bench {
namespace {

JobProcess start_job(std::size_t ranks, const nlohmann::json& part) {
    return {{YOKE_MPIRUN_WORDS, "-n", std::to_string(ranks)}, {"cluster", "--rank", part.dump()}};
}

using nlohmann::json;

/// All jobs take sizes in these steps, and their work grows with the square of the size.
constexpr std::size_t size_step = 64;

/// Eight where the host has cores to spare for them, and else two.
std::size_t rank_count() {
    return std::thread::hardware_concurrency() >= 8 ? 8 : 2;
}

/// Races a job of all ranks against `one_rank`, and against `independent` processes that each have
/// a smaller job with a rank's share of the work, and exchange nothing.
Result compare(const Machine& machine, const std::string& job, std::size_t size,
               std::size_t steps) {
    const std::size_t ranks = rank_count();
    const auto part = [&](std::size_t own_size, bool together) {
        return json{{"job", job},
                    {"size", own_size},
                    {"steps", steps},
                    {"footprints", machine.footprints},
                    {"together", together}};
    };
    const double even_size = static_cast<double>(size) / std::sqrt(ranks);
    const std::size_t small_size = std::lround(even_size / size_step) * size_step;
    const double to_even = std::pow(even_size / static_cast<double>(small_size), 2);
    JobProcess together = start_job(ranks, part(size, true));
    JobProcess one_rank = start_job(1, part(size, true));
    JobProcess independent = start_job(ranks, part(small_size, false));

    Result result;
    // Beside eight ranks, one is slow and has no target, so it takes few of the turns.
    result.timings =
        race(machine, std::bind_front(&JobProcess::run_round, &together),
             {{"one_rank", std::bind_front(&JobProcess::run_round, &one_rank), ranks == 2 ? 1 : 7},
              {"independent", [&](Check check) { return independent.run_round(check) * to_even; }}},
             {.turns = 21});
    result.facts["ranks"] = ranks;
    result.facts["size"] = size;
    result.facts["steps_per_round"] = steps;
    result.facts["shares"] = together.latest().at("shares");
    result.facts["array_bytes_per_round"] = together.latest().at("moved");
    if (ranks == 2) result.expect_faster(1.7, "one_rank");
    result.expect_faster(0.85, "independent");
    return result;
}

Result cluster_nbody(const Machine& machine) {
    const std::size_t bodies = rank_count() == 2 ? 8192 : 16'384;
    return compare(machine, "n-body", machine.pick<std::size_t>(512, bodies, bodies), 1);
}

Result cluster_stencil(const Machine& machine) {
    const std::size_t side = rank_count() == 2 ? 4096 : 8192;
    return compare(machine, "stencil", machine.pick<std::size_t>(256, side, side), 16);
}

Result reaction(const Machine& machine) {
    const std::size_t side = rank_count() == 2 ? 2048 : 4096;
    return compare(machine, "reaction", machine.pick<std::size_t>(256, side, side), 8);
}

/// Rank 0's seconds for a steady step of a stencil, where nodes take no time and share equally.
double step_seconds(const Machine& machine, std::size_t nodes) {
    constexpr std::size_t side = 16'384;
    const StencilJob job(side, machine.pick<std::size_t>(2, 20, 20));
    const Runtime rt(simulated_nodes(machine.lead_device(), nodes, 1e9, 1e10),
                     {.shares = std::vector<double>(nodes, 1)});
    const YokeCall call(rt, job.call());
    Array<float> now = rt.array<float>(side * side);
    Array<float> next = rt.array<float>(side * side);
    const auto run_steps = [&] {
        for (std::size_t step = 0; step < job.steps(); ++step, std::swap(now, next))
            call.launch(job.declare(now, next));
        rt.wait();
    };
    const auto received = [&] {
        std::uint64_t bytes = 0;
        for (const DeviceReport& node : rt.report().devices) bytes += node.uploaded;
        return bytes;
    };
    run_steps();
    const std::uint64_t before = received();
    std::vector<double> times(5);
    for (double& time : times) time = seconds_of(run_steps) / static_cast<double>(job.steps());
    if (received() - before != times.size() * job.steps() * 2 * (nodes - 1) * side * sizeof(float))
        throw std::runtime_error("the nodes received something other than their halos");
    return median(times);
}

Result planner(const Machine& machine) {
    Result result{.timings = {{"yoke", step_seconds(machine, 256)}}, .targets = {}, .rounds = {}};
    for (const std::size_t nodes : {4, 16, 64})
        result.timings.push_back({std::to_string(nodes) + "_nodes", step_seconds(machine, nodes)});
    return result;
}

}  // namespace

std::vector<Case> cluster_cases() {
    return {{"n-body", cluster_nbody},
            {"five-point stencil", cluster_stencil},
            {"reaction-diffusion stencil", reaction},
            {"a step on 256 simulated nodes", planner}};
}

}  // namespace yoke::bench
