#pragma once

// The integer built-ins whose results can be written as nodes.

#include <span>

#include "builtin.hpp"
#include "nodes.hpp"

namespace yoke::analyser {

/// Such a built-in gives a work-item the same result whenever it has the same arguments.
[[nodiscard]] bool has_formula(const Builtin& builtin, std::size_t argument_count);

/// Whether the formula takes every lane of its one argument, and not one lane of each argument.
[[nodiscard]] bool spans_lanes(const Builtin& builtin);

/// One lane of the result, which has `bits` bits. The built-in must have a formula.
[[nodiscard]] NodeId apply_formula(Nodes& nodes, const Builtin& builtin,
                                   std::span<const NodeId> arguments, unsigned bits);

}  // namespace yoke::analyser
