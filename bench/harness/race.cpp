#include "harness/race.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <random>
#include <stdexcept>

namespace yoke::bench {
namespace {

struct TimedContender {
    Baseline contender;
    std::vector<double> times{};

    /// As the contender's own, but a failure says whose it is.
    double run_round(Check check) const {
        try {
            return contender.run_round(check);
        } catch (const std::exception&) {
            std::throw_with_nested(std::runtime_error(contender.name));
        }
    }
};

void take_turns(std::vector<TimedContender>& contenders, int turns) {
    std::vector<std::reference_wrapper<TimedContender>> order(contenders.begin(), contenders.end());
    std::mt19937 random;  // The same orders in every run.
    for (int turn = 0; turn < turns; ++turn) {
        std::ranges::shuffle(order, random);
        for (TimedContender& timed : order) {
            if (turn % timed.contender.period == 0) {
                timed.times.push_back(timed.run_round(Check::light));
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

std::vector<Timing> race(const Machine& machine, const RunRound& yoke,
                         const std::vector<Baseline>& baselines, Schedule schedule) {
    std::vector<TimedContender> contenders{{{"yoke", yoke}}};
    for (const Baseline& baseline : baselines) contenders.push_back({baseline});

    for (int round = 1; round < schedule.settling_rounds; ++round) {
        contenders.front().run_round(Check::light);
    }
    for (const TimedContender& timed : contenders) timed.run_round(Check::light);
    take_turns(contenders,
               machine.pick(std::min(3, schedule.turns), schedule.turns, schedule.turns));

    std::vector<Timing> timings;
    for (const TimedContender& timed : contenders) {
        timed.run_round(Check::thorough);
        timings.push_back({timed.contender.name, median(timed.times)});
    }
    return timings;
}

Result race(const Machine& machine, const Subject& subject, const std::vector<Baseline>& baselines,
            Schedule schedule) {
    Result result;
    const auto run_and_log = [&](Check check) {
        if (check == Check::thorough) {
            result.facts["shares"] = subject.kernel.shares();
            result.facts["reason"] = subject.runtime.report().reason;
        }
        const double seconds = subject.run_round(check);
        if (check == Check::light) result.rounds.push_back({seconds, subject.kernel.shares()});
        return seconds;
    };
    result.timings = race(machine, run_and_log, baselines, schedule);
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
