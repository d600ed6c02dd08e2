#include "harness/output.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include <fmt/format.h>

namespace yoke::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr double milliseconds_per_second = 1e3;

Json device_json(const DeviceInfo& info) {
    return {{"name", info.name},
            {"kind", to_string(info.kind)},
            {"compute_units", info.compute_units},
            {"platform", info.platform},
            {"driver", info.driver}};
}

Json outcome_json(const Outcome& outcome) {
    const Result& result = outcome.result;
    Json json{{"name", outcome.name}, {"seconds", Json::object()}};
    if (!outcome.succeeded()) json["error"] = outcome.error;
    for (const Timing& timing : result.timings) json["seconds"][timing.name] = timing.seconds;
    for (const Target& target : result.targets) {
        json["targets"].push_back({{"figure", target.figure},
                                   {"value", target.value},
                                   {target.is_minimum ? "at_least" : "at_most", target.bound},
                                   {"met", target.met()}});
    }
    json.update(result.facts);
    for (const Round& round : result.rounds) {
        json["rounds"].push_back({{"seconds", round.seconds}, {"shares", round.shares}});
    }
    json["wall_seconds"] = outcome.wall_seconds;
    return json;
}

std::string timing_line(const Timing& timing, double yoke_seconds) {
    const std::string ratio =
        timing.name == "yoke" ? ""
                              : fmt::format("   yoke takes {:.3f}x", yoke_seconds / timing.seconds);
    return fmt::format("  {:<16}{:>10.3f} ms{}\n", timing.name,
                       timing.seconds * milliseconds_per_second, ratio);
}

std::string target_line(const Target& target) {
    return fmt::format("  {:<8}{} is {:.4g}; the target is at {} {:g}\n",
                       target.met() ? "met" : "MISSED", target.figure, target.value,
                       target.is_minimum ? "least" : "most", target.bound);
}

/// A column for each round: its time, and under it each device's share.
std::string rounds_table(const std::vector<Round>& rounds) {
    if (rounds.empty()) return {};
    std::string text = "  yoke's rounds, ms ";
    for (const Round& round : rounds) {
        text += fmt::format("{:>7.1f}", round.seconds * milliseconds_per_second);
    }
    const std::size_t devices = rounds.front().shares.size();
    for (std::size_t device = 0; devices > 1 && device < devices; ++device) {
        text += fmt::format("\n  % on device {:<6}", device);
        for (const Round& round : rounds) {
            text += fmt::format("{:>7.1f}", 100 * round.shares[device]);
        }
    }
    return text + '\n';
}

std::vector<Outcome> outcomes_in_means(std::span<const Outcome> all) {
    std::vector<Outcome> outcomes(all.begin(), all.end());
    std::erase_if(outcomes, [](const Outcome& outcome) { return !outcome.result.in_means; });
    return outcomes;
}

/// For each baseline that all of several cases have, the geometric mean of yoke's time over its.
std::vector<std::pair<std::string, double>> mean_ratios(std::span<const Outcome> outcomes) {
    std::vector<std::pair<std::string, double>> means;
    if (outcomes.size() < 2) return means;
    for (const Timing& baseline : outcomes.front().result.timings) {
        const auto has_baseline = [&](const Outcome& outcome) {
            return std::ranges::count(outcome.result.timings, baseline.name, &Timing::name) > 0;
        };
        if (baseline.name == "yoke" || !std::ranges::all_of(outcomes, has_baseline)) continue;
        double logs = 0;
        for (const Outcome& outcome : outcomes) {
            const Result& result = outcome.result;
            logs += std::log(result.seconds("yoke") / result.seconds(baseline.name));
        }
        means.emplace_back(baseline.name, std::exp(logs / static_cast<double>(outcomes.size())));
    }
    return means;
}

}  // namespace

std::string to_json(const Machine& machine, std::span<const Outcome> outcomes) {
    Json json{{"devices", Json::array()}, {"cases", Json::array()}};
    for (const Device& device : machine.devices) {
        json["devices"].push_back(device_json(device.info()));
    }
    for (const Outcome& outcome : outcomes) json["cases"].push_back(outcome_json(outcome));
    for (const auto& [baseline, ratio] : mean_ratios(outcomes_in_means(outcomes))) {
        json["geometric_means"]["yoke / " + baseline] = ratio;
    }
    // Drivers' names and build logs need not be UTF-8.
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_text(const Machine& machine) {
    std::string text;
    for (std::size_t index = 0; index < machine.devices.size(); ++index) {
        const DeviceInfo& info = machine.devices[index].info();
        text += fmt::format("device {}: {} ({}, compute units: {}; {} {})\n", index, info.name,
                            to_string(info.kind), info.compute_units, info.platform, info.driver);
    }
    return text;
}

std::string to_text(const Outcome& outcome) {
    std::string text = fmt::format("\n{} (ran for {:.1f} s)\n", outcome.name, outcome.wall_seconds);
    if (!outcome.succeeded()) return text + "  FAILED\n";

    const Result& result = outcome.result;
    for (const Timing& timing : result.timings) text += timing_line(timing, result.seconds("yoke"));
    for (const Target& target : result.targets) text += target_line(target);
    for (const auto& fact : result.facts.items()) {
        text += fmt::format("  {}: {}\n", fact.key(),
                            fact.value().dump(-1, ' ', false, Json::error_handler_t::replace));
    }
    return text + rounds_table(result.rounds);
}

std::string summary_text(std::span<const Outcome> outcomes) {
    const std::vector<Outcome> averaged = outcomes_in_means(outcomes);
    std::string text;
    for (const auto& [baseline, ratio] : mean_ratios(averaged)) {
        text += fmt::format("  yoke / {} is {:.3f}\n", baseline, ratio);
    }
    if (text.empty()) return text;
    return fmt::format("\ngeometric means of {} cases\n{}", averaged.size(), text);
}

}  // namespace yoke::bench
