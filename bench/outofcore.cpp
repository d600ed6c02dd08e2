#include <cstddef>
#include <optional>

#include <fmt/format.h>

#include "benchmarks.hpp"
#include "contenders/plain_rows.hpp"
#include "contenders/yoke_rows.hpp"
#include "harness/card_memory.hpp"

namespace yoke::bench {
namespace {

/// The job's two arrays together are this many times the limit.
constexpr std::size_t excess = 8;

/// A card's used memory, in mebibytes.
struct CardUsage {
    double idle = 0;
    double peak = 0;
};

void warm_up(RowContender& contender) {
    for (int round = 0; round < 3; ++round) contender.run_round(Check::light);
}

/// Warms up a contender that has yet to touch its card, and watches the card if that can be done.
std::optional<CardUsage> warm_up_and_watch(RowContender& contender, const Device& card) {
    const std::optional<MemoryGauge> gauge = card_memory_gauge(card.name());
    if (!gauge) {
        warm_up(contender);
        return std::nullopt;
    }
    const std::size_t idle = (*gauge)();
    const std::size_t peak = peak_bytes(*gauge, [&] { warm_up(contender); });
    return CardUsage{.idle = static_cast<double>(idle) / bytes_per_mebibyte,
                     .peak = static_cast<double>(peak) / bytes_per_mebibyte};
}

Result through_a_limit(const Machine& machine) {
    const Machine gpu = machine.gpu_only();
    const auto limit_mebibytes = gpu.pick<std::size_t>(4, 64, 1024);
    YokeOnWraps yoke(make_runtime(gpu, {.memory_limit = limit_mebibytes << 20U}),
                     stream_job(excess * limit_mebibytes / 2), gpu.footprints);
    // Before the baseline exists, as its buffers and pins take memory on the same card.
    const std::optional<CardUsage> usage = warm_up_and_watch(yoke, gpu.lead_device());

    PlainRows in_core(gpu, stream_job(limit_mebibytes / 2), stream_chunk_counts());
    Result result =
        race(gpu, yoke.subject(),
             {{"in_core", [&](Check check) { return excess * in_core.run_round(check); }}},
             {.settling_rounds = 1, .turns = 5});

    result.facts["data_mib"] = excess * limit_mebibytes;
    result.facts["limit_mib"] = limit_mebibytes;
    result.facts["in_core"] = fmt::format("{} times the seconds of {} MiB that fit, in {}", excess,
                                          limit_mebibytes, in_core.describe_pipeline());
    result.expect_faster(0.5, "in_core");
    if (usage) {
        result.facts["card_idle_mib"] = usage->idle;
        result.facts["card_peak_mib"] = usage->peak;
        result.targets.push_back({"the card's peak MiB over an idle runtime's",
                                  usage->peak - usage->idle, static_cast<double>(limit_mebibytes)});
    } else {
        result.facts["skipped"] = "the card's memory, which needs NVML";
    }
    return result;
}

/// The data is four times the limit.
Result grid_stride(const Machine& machine, std::size_t items) {
    const Machine gpu = machine.gpu_only();
    const auto limit_mebibytes = gpu.pick<std::size_t>(4, 64, 512);
    const RowJob job = grid_stride_job(2 * limit_mebibytes, items);
    YokeOnWraps yoke(make_runtime(gpu, {.memory_limit = limit_mebibytes << 20U}), job,
                     Footprints::inferred);
    YokeOnWraps unlimited(make_runtime(gpu), job, Footprints::inferred);
    YokeOnWraps by_element(make_runtime(gpu, {.memory_limit = limit_mebibytes << 20U}),
                           stream_job(2 * limit_mebibytes), Footprints::inferred);
    warm_up(by_element);
    warm_up(yoke);
    warm_up(unlimited);

    Result result = race(gpu, yoke.subject(),
                         {{"unlimited", [&](Check check) { return unlimited.run_round(check); }},
                          {"by_element", [&](Check check) { return by_element.run_round(check); }}},
                         {.settling_rounds = 1, .turns = 5});
    result.facts["data_mib"] = 4 * limit_mebibytes;
    result.facts["limit_mib"] = limit_mebibytes;
    result.facts["items"] = items;
    result.expect_faster(0.7, "unlimited");
    return result;
}

}  // namespace

std::vector<Case> outofcore_cases() {
    return {{"round trip through a memory limit", through_a_limit},
            {"grid-stride loop, many items",
             [](const Machine& machine) {
                 return grid_stride(machine, machine.pick<std::size_t>(8192, 1 << 16, 1 << 19));
             }},
            {"grid-stride loop, few items", [](const Machine& machine) {
                 return grid_stride(machine, machine.pick<std::size_t>(4096, 8192, 1 << 15));
             }}};
}

}  // namespace yoke::bench
