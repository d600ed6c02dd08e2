#include "harness/race.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <random>
#include <stdexcept>

namespace yoke::bench {
namespace {

struct Entrant {
    Baseline contender;
    std::vector<double> times{};

    /// As the contender's own, but a failure says whose it is.
    double play(Check check) const {
        try {
            return contender.play(check);
        } catch (const std::exception&) {
            std::throw_with_nested(std::runtime_error(contender.name));
        }
    }
};

void take_turns(std::vector<Entrant>& entrants, int turns) {
    std::vector<std::reference_wrapper<Entrant>> order(entrants.begin(), entrants.end());
    std::mt19937 random;  // The same orders in every run.
    for (int turn = 0; turn < turns; ++turn) {
        std::ranges::shuffle(order, random);
        for (Entrant& entrant : order) {
            if (turn % entrant.contender.period == 0) {
                entrant.times.push_back(entrant.play(Check::light));
            }
        }
    }
}

}  // namespace

Runtime make_runtime(const Machine& machine, Options options) {
    options.zero_copy = machine.zero_copy;
    // YOKE_SHARES has a weight for each of the whole machine's devices.
    if (machine.devices.size() == 1) options.shares.emplace();
    return Runtime(machine.devices, options);
}

std::vector<Timing> race(const Machine& machine, const PlayRound& yoke,
                         const std::vector<Baseline>& baselines, Schedule schedule) {
    std::vector<Entrant> entrants{{{"yoke", yoke}}};
    for (const Baseline& baseline : baselines) entrants.push_back({baseline});

    for (int round = 1; round < schedule.settling_rounds; ++round) {
        entrants.front().play(Check::light);
    }
    for (const Entrant& entrant : entrants) entrant.play(Check::light);
    take_turns(entrants, machine.pick(std::min(3, schedule.turns), schedule.turns, schedule.turns));

    std::vector<Timing> timings;
    for (const Entrant& entrant : entrants) {
        entrant.play(Check::thorough);
        timings.push_back({entrant.contender.name, median(entrant.times)});
    }
    return timings;
}

Result race(const Machine& machine, const Subject& subject, const std::vector<Baseline>& baselines,
            Schedule schedule) {
    Result result;
    const auto play_and_log = [&](Check check) {
        if (check == Check::thorough) {
            result.facts["shares"] = subject.kernel.shares();
            result.facts["reason"] = subject.runtime.report().reason;
        }
        const double seconds = subject.play(check);
        if (check == Check::light) result.rounds.push_back({seconds, subject.kernel.shares()});
        return seconds;
    };
    result.timings = race(machine, play_and_log, baselines, schedule);
    return result;
}

double round_that_reached(const Result& result, double seconds) {
    std::vector<double> times;
    times.reserve(result.rounds.size());
    for (const Round& round : result.rounds) times.push_back(round.seconds);

    for (auto first = times.begin(); first != times.end(); ++first) {
        if (*first <= seconds && median({first, times.end()}) <= seconds) {
            return static_cast<double>(first - times.begin() + 1);
        }
    }
    return std::numeric_limits<double>::infinity();
}

}  // namespace yoke::bench
