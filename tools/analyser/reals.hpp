#pragma once

#include <vector>

#include "infer/summary.hpp"

namespace yoke::analyser {

using detail::Real;
using detail::RealId;

/// Builds a kernel's floating-point expressions.
class Reals {
public:
    static constexpr RealId unknown = 0;

    /// Gives `unknown` for what is too deep, or depends on an unknown.
    RealId add(const Real& real);

    /// The integer nodes that an expression is made from.
    [[nodiscard]] std::vector<detail::NodeId> nodes_in(RealId root) const;

    /// Gives a kernel those that its accesses and sources use, and renumbers those uses.
    void export_to(detail::KernelSummary& kernel) const;

private:
    [[nodiscard]] std::vector<bool> used_by(const std::vector<RealId>& roots) const;

    std::vector<Real> reals_{Real{}};
    std::vector<std::size_t> depths_{1};
};

}  // namespace yoke::analyser
