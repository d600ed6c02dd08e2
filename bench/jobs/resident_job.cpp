#include "jobs/resident_job.hpp"

#include "harness/sampling.hpp"

namespace yoke::bench {
namespace {

constexpr const char* accumulate_source =
#include "accumulate.cl.inc"
    ;

constexpr const char* chain_source =
#include "chain.cl.inc"
    ;

constexpr const char* logistic_source =
#include "logistic.cl.inc"
    ;

constexpr const char* wave_source =
#include "wave.cl.inc"
    ;

}  // namespace

std::vector<float> ResidentJob::initial_values(std::size_t array) const {
    std::vector<float> values(items());
    parallel_for(values.size(), [&](std::size_t index) {
        values[index] = 0.25F + 0.5F * random_fraction(array, index);
    });
    return values;
}

ResidentJob accumulate_job(std::size_t items, std::size_t launches) {
    return {.source = accumulate_source,
            .sizes = {items},
            .arrays = 2,
            .steps = {{"accumulate", {0, 1}}},
            .rounds = launches};
}

ResidentJob independent_job(std::size_t launches, int iterations) {
    ResidentJob job{.source = logistic_source, .sizes = {32}, .group = {32}, .arrays = launches};
    for (std::size_t array = 0; array < launches; ++array) {
        job.steps.push_back({"iterate_logistic", {array}, {logistic_rate, iterations}});
    }
    return job;
}

ResidentJob logistic_job(std::size_t items, std::size_t rounds) {
    return {.source = logistic_source,
            .sizes = {items},
            .steps = {{"logistic", {0}, {logistic_rate}}},
            .rounds = rounds};
}

ResidentJob wave_job(std::size_t side, std::size_t rounds) {
    return {.source = wave_source,
            .sizes = {side, side},
            .group = {64, 4},
            .arrays = 2,
            .steps = {{"wave", {0, 1}, {static_cast<int>(side)}}},
            .rounds = rounds,
            .swaps = true};
}

ResidentJob chain_job(std::size_t mebibytes) {
    ResidentJob job{.source = chain_source, .sizes = {(mebibytes << 20U) / sizeof(float)}};
    for (const char* kernel :
         {"centre", "reflect", "stretch", "complement", "square", "narrow", "arch", "cap"}) {
        job.steps.push_back({kernel, {0}});
    }
    return job;
}

}  // namespace yoke::bench
