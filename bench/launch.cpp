#include <cstddef>
#include <memory>

#include "benchmarks.hpp"
#include "contenders/boost_compute.hpp"
#include "contenders/plain_resident.hpp"
#include "contenders/trips.hpp"
#include "contenders/yoke_resident.hpp"

namespace yoke::bench {
namespace {

Result small_launches(const Machine& machine) {
    const ResidentJob job = accumulate_job(1024, machine.pick<std::size_t>(50, 2000, 10'000));
    const ResidentChecker checker(machine.lead_device(), job);
    YokeLoop yoke(make_runtime(machine), job);
    PlainResident raw(checker.program(), job);
    const std::unique_ptr<ResidentContender> boost = make_boost_loop(machine.lead_device(), job);

    Result result =
        race(machine, yoke.subject(checker),
             {{"raw", checker.rounds_of(raw)},
              {.name = "boost_compute", .run_round = checker.rounds_of(*boost), .period = 4}});
    result.facts["launches"] = job.rounds;
    result.expect_within(machine.has_gpu() ? 1.05 : 1.15, "raw");
    return result;
}

Result race_trips(const Machine& machine, const Runtime& runtime, const Kernel& kernel,
                  const Trip& trip) {
    const auto trips = machine.pick<std::size_t>(10, 1000, 1000);
    Result result = race(machine, {rounds_of_trips(trip, trips), runtime, kernel},
                         {{"raw", rounds_of_trips(plain_trip(machine.lead_device()), trips)}});
    result.facts["trips"] = trips;
    result.expect_within(machine.has_gpu() ? 1.10 : 1.25, "raw");
    return result;
}

Result trips_on_vectors(const Machine& machine) {
    const Runtime runtime = make_runtime(machine);
    const Kernel kernel = trip_kernel(runtime);
    return race_trips(machine, runtime, kernel, trip_on_vectors(kernel));
}

Result trips_on_arrays(const Machine& machine) {
    const Runtime runtime = make_runtime(machine);
    const Kernel kernel = trip_kernel(runtime);
    return race_trips(machine, runtime, kernel, trip_on_arrays(runtime, kernel));
}

Result independent_kernels(const Machine& machine) {
    constexpr std::size_t kernels = 16;
    const Machine gpu = machine.gpu_only();
    // A GPU takes about 4 ns for an iteration, so the largest of these makes kernels of 1 ms.
    const ResidentJob job = independent_job(kernels, gpu.pick(100, 10'000, 240'000));
    const ResidentChecker checker(gpu.lead_device(), job);
    YokeLoop yoke(make_runtime(gpu), job);
    PlainResident one_queue(checker.program(), job);
    PlainResident sixteen_queues(checker.program(), job, kernels);

    Result result = race(gpu, yoke.subject(checker),
                         {{"one_queue", checker.rounds_of(one_queue)},
                          {"sixteen_queues", checker.rounds_of(sixteen_queues)}});
    if (gpu.has_gpu()) result.expect_faster(8, "one_queue");
    return result;
}

}  // namespace

std::vector<Case> launch_cases() {
    return {{"small launches, one wait", small_launches},
            {"4 KiB round trip, plain vectors", trips_on_vectors},
            {"4 KiB round trip, arrays", trips_on_arrays},
            {"16 independent kernels", independent_kernels}};
}

}  // namespace yoke::bench
