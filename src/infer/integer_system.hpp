#pragma once

#include <vector>

#include "infer/budget.hpp"
#include "infer/linear.hpp"

namespace yoke::detail {

/// Whether it can be proved that no integers make each of the forms zero or more. False means only
/// that no proof was found. Throws Budget::Exhausted.
[[nodiscard]] bool has_no_solution(std::vector<Linear> forms, Budget& budget);

}  // namespace yoke::detail
