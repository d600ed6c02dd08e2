#pragma once

#include <span>
#include <string>

#include "harness/machine.hpp"
#include "harness/result.hpp"

namespace yoke::bench {

/// An SVG with a bar for each baseline that a target names: its time over yoke's, on a log scale.
[[nodiscard]] std::string to_chart(const Machine& machine, std::span<const Outcome> outcomes);

}  // namespace yoke::bench
