#include "benchmarks.hpp"
#include "contenders/yoke_rows.hpp"
#include "harness/peak_memory.hpp"

namespace yoke::bench {
namespace {

/// What a stream job took. Memory is in mebibytes.
struct Usage {
    double arrays = 0;
    double peak = 0;
    double seconds = 0;
};

/// Covers the arrays' whole life: making them, several rounds, and giving them up.
template <class Contender>
Usage measure(const Runtime& runtime, std::size_t mebibytes_each, Footprints footprints) {
    std::vector<double> times(5);
    const std::size_t peak = peak_bytes(resident_bytes, [&] {
        Contender yoke(runtime, stream_job(mebibytes_each), footprints);
        for (double& seconds : times) seconds = yoke.run_round(Check::light);
        yoke.run_round(Check::thorough);
    });
    return {.arrays = 2 * static_cast<double>(mebibytes_each),
            .peak = static_cast<double>(peak) / bytes_per_mebibyte,
            .seconds = median(times)};
}

/// Two sizes tell the memory that grows with the arrays from the memory that does not.
template <class Contender>
Result growth(const Machine& machine) {
    const Runtime runtime = make_runtime(machine);
    const auto mebibytes = machine.pick<std::size_t>(2, 128, 256);
    // A compiler's peak, if it fell in the smaller job, would hide some of the growth.
    measure<Contender>(runtime, mebibytes, machine.footprints);
    const Usage smaller = measure<Contender>(runtime, mebibytes, machine.footprints);
    const Usage larger = measure<Contender>(runtime, 4 * mebibytes, machine.footprints);
    const double slope = (larger.peak - smaller.peak) / (larger.arrays - smaller.arrays);

    Result result;
    result.timings.push_back({"yoke", larger.seconds});
    result.facts["arrays_mib"] = {smaller.arrays, larger.arrays};
    result.facts["peak_resident_mib"] = {smaller.peak, larger.peak};
    result.facts["constant_mib"] = smaller.peak - slope * smaller.arrays;
    result.targets.push_back({"peak memory per added byte of arrays", slope, 1.1});
    return result;
}

}  // namespace

std::vector<Case> memory_cases() {
    return {{"wrapped vectors", growth<YokeOnWraps>}, {"plain vectors", growth<YokeOnVectors>}};
}

}  // namespace yoke::bench
