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

}  // namespace yoke::bench
