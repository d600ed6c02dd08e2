#include "harness/sweep.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace yoke::bench {
namespace {

/// A helper's share doubles from 1/finest_share up to 1/coarse_steps, then grows in even steps.
constexpr std::size_t finest_share = 512;
constexpr std::size_t coarse_steps = 8;

/// How often the gaps on either side of the best share are halved.
constexpr int refinements = 4;

/// Once a helper makes the job this much slower than the lead alone, more work for it cannot win.
constexpr double hopeless_factor = 1.5;

/// The sweep's best times are partly luck, so its few best points meet again.
constexpr std::size_t finalist_count = 3;
constexpr int final_turns = 5;

bool is_single(const Division& division) {
    return std::ranges::count_if(division, [](std::size_t bands) { return bands > 0; }) == 1;
}

/// The times of the divisions that have been tried.
class Sweep {
public:
    /// Starts from the lead device alone, and brings the others in one at a time.
    Sweep(const Machine& machine, std::size_t bands, RunDivided run_round)
        : bands_(bands), run_round_(std::move(run_round)) {
        const std::size_t devices = machine.devices.size();
        hopeless_seconds_ = hopeless_factor * time(all_on(machine.lead, devices, bands));
        for (std::size_t helper = 0; helper < devices; ++helper) {
            if (helper != machine.lead) bring_in(helper);
        }
    }

    [[nodiscard]] Division best_single() const {
        const std::vector<Division> divisions = fastest_first();
        return *std::ranges::find_if(divisions, is_single);
    }

    /// The best division that uses several devices; the best single one if all those are hopeless.
    [[nodiscard]] Division best_shared() const {
        std::map<Division, std::vector<double>> finalists;
        for (const Division& division : fastest_first()) {
            const bool promising = !is_single(division) && times_.at(division) <= hopeless_seconds_;
            if (promising && finalists.size() < finalist_count) finalists.try_emplace(division);
        }
        if (finalists.empty()) return best_single();

        for (int turn = 0; turn < final_turns; ++turn) {
            for (auto& [division, times] : finalists) {
                times.push_back(run_round_(division, Check::light));
            }
        }
        const auto median_time = [](const auto& finalist) { return median(finalist.second); };
        return std::ranges::min_element(finalists, {}, median_time)->first;
    }

    /// The devices' percentages of the job, as text.
    [[nodiscard]] std::string label(const Division& division) const {
        std::vector<double> percentages;
        for (const std::size_t bands : division) {
            percentages.push_back(100 * static_cast<double>(bands) / static_cast<double>(bands_));
        }
        return fmt::format("{:.1f}", fmt::join(percentages, "/"));
    }

    [[nodiscard]] std::vector<std::string> points() const {
        std::vector<std::string> lines;
        lines.reserve(times_.size());
        for (const auto& [division, seconds] : times_) {
            lines.push_back(fmt::format("{}: {:.2f} ms", label(division), seconds * 1e3));
        }
        return lines;
    }

private:
    /// The best of three rounds, or of two if it is hopeless beyond what noise could explain.
    /// The first round may wait for a compiler.
    double time(const Division& division) {
        if (const auto known = times_.find(division); known != times_.end()) return known->second;
        double best = run_round_(division, Check::light);
        best = std::min(best, run_round_(division, Check::light));
        if (times_.empty() || best <= 3 * hopeless_seconds_) {
            best = std::min(best, run_round_(division, Check::light));
        }
        return times_[division] = best;
    }

    void bring_in(std::size_t helper) {
        const Division base = fastest_first().front();
        std::map<std::size_t, double> tried;
        const auto attempt = [&](std::size_t bands) {
            return tried[bands] = time(hand_over(base, helper, bands));
        };

        std::size_t bands = 0;
        while (attempt(bands) <= hopeless_seconds_ && bands < bands_) bands = next_share(bands);

        for (int pass = 0; pass < refinements; ++pass) {
            const auto best =
                std::ranges::min_element(tried, {}, [](const auto& point) { return point.second; });
            if (best != tried.begin()) attempt((std::prev(best)->first + best->first) / 2);
            if (std::next(best) != tried.end()) attempt((best->first + std::next(best)->first) / 2);
        }
    }

    [[nodiscard]] std::size_t next_share(std::size_t bands) const {
        const std::size_t step = std::clamp(bands, bands_ / finest_share, bands_ / coarse_steps);
        return std::min(bands + std::max<std::size_t>(step, 1), bands_);
    }

    /// Gives an idle helper some bands, which the other devices give up in proportion.
    [[nodiscard]] Division hand_over(const Division& base, std::size_t helper,
                                     std::size_t bands) const {
        const auto shrunk = [&](std::size_t cut) { return cut * (bands_ - bands) / bands_; };
        Division division(base.size());
        for (std::size_t device = 0; device < base.size(); ++device) {
            const Interval before = bands_of(base, device);
            division[device] = shrunk(before.end()) - shrunk(before.first);
        }
        division[helper] = bands;
        return division;
    }

    [[nodiscard]] std::vector<Division> fastest_first() const {
        std::vector<Division> divisions;
        divisions.reserve(times_.size());
        for (const auto& point : times_) divisions.push_back(point.first);
        std::ranges::sort(divisions, {},
                          [&](const Division& division) { return times_.at(division); });
        return divisions;
    }

    std::size_t bands_;
    RunDivided run_round_;
    double hopeless_seconds_ = 0;
    std::map<Division, double> times_;
};

}  // namespace

Result race_fixed_shares(const Machine& machine, const Subject& subject, std::size_t bands,
                         const RunDivided& run_round) {
    const Sweep sweep(machine, bands, run_round);
    const Division single = sweep.best_single();
    const Division shared = sweep.best_shared();

    std::vector<Baseline> baselines{{"best_single", std::bind_front(run_round, single)}};
    if (shared != single) baselines.push_back({"best_split", std::bind_front(run_round, shared)});
    Result result = race(machine, subject, baselines);

    // One device alone is a division too, so `best_split` is never the slower of the two.
    const double single_seconds = result.seconds("best_single");
    if (shared == single) result.timings.push_back({"best_split", single_seconds});
    double& split_seconds = result.timings.back().seconds;
    result.facts["best_single_percentages"] = sweep.label(single);
    result.facts["best_split_percentages"] =
        sweep.label(split_seconds < single_seconds ? shared : single);
    split_seconds = std::min(split_seconds, single_seconds);
    result.facts["sweep"] = sweep.points();
    return result;
}

}  // namespace yoke::bench
