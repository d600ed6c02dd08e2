#pragma once

#include <span>
#include <string>

#include "harness/machine.hpp"
#include "harness/result.hpp"

namespace yoke::bench {

/// The hardware and the outcomes, as one JSON document.
[[nodiscard]] std::string to_json(const Machine& machine, std::span<const Outcome> outcomes);

/// Lines for people to read.
[[nodiscard]] std::string to_text(const Machine& machine);
[[nodiscard]] std::string to_text(const Outcome& outcome);

/// The geometric means against the baselines that all cases have. Empty if there are none.
[[nodiscard]] std::string summary_text(std::span<const Outcome> outcomes);

}  // namespace yoke::bench
