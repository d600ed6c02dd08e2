#pragma once

#include <cstddef>
#include <functional>

#include "harness/division.hpp"
#include "harness/race.hpp"

namespace yoke::bench {

/// A RunRound with fixed shares.
using RunDivided = std::function<double(const Division&, Check)>;

/// Sweeps fixed divisions of a job of `bands` bands, then races yoke against the winners:
/// `best_single`, the fastest device alone, and `best_split`, the fastest division of all.
[[nodiscard]] Result race_fixed_shares(const Machine& machine, const Subject& subject,
                                       std::size_t bands, const RunDivided& run_round);

}  // namespace yoke::bench
