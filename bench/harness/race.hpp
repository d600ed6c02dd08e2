#pragma once

#include <functional>
#include <string>
#include <vector>

#include <yoke/kernel.hpp>
#include <yoke/options.hpp>
#include <yoke/runtime.hpp>

#include "harness/machine.hpp"
#include "harness/result.hpp"
#include "harness/timing.hpp"

namespace yoke::bench {

/// Does a job once, and returns the seconds of its timed part. Throws if the answer is wrong.
using RunRound = std::function<double(Check)>;

/// yoke's way to do a job, and where to ask how it was divided.
struct Subject {
    RunRound run_round;
    Runtime runtime;
    Kernel kernel;
};

/// Another way to do the same job.
struct Baseline {
    std::string name;
    RunRound run_round;
    int period = 1;  ///< A slow baseline may take part in only every so many turns.
};

/// How long a race is.
struct Schedule {
    int settling_rounds = 10;  ///< Untimed, for yoke's balancer. A baseline has nothing to learn.
    int turns = 11;            ///< A quick run takes at most 3.
};

/// A runtime on the machine's devices.
[[nodiscard]] Runtime make_runtime(const Machine& machine, Options options = {});

/// Warms all contenders up, times them turn by turn in shuffled order so that drift hits all alike,
/// and ends with a thorough round of each.
[[nodiscard]] Result race(const Machine& machine, const Subject& subject,
                          const std::vector<Baseline>& baselines, Schedule schedule = {});

/// The same where yoke runs in another process, so that only times are known.
[[nodiscard]] std::vector<Timing> race(const Machine& machine, const RunRound& yoke,
                                       const std::vector<Baseline>& baselines,
                                       Schedule schedule = {});

/// The first of yoke's rounds, counted from 1, that took at most `seconds`, as did the median of
/// those from it on. Infinity if there is none.
[[nodiscard]] double round_that_reached(const Result& result, double seconds);

}  // namespace yoke::bench
