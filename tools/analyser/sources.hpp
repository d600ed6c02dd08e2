#pragma once

#include <map>

#include "nodes.hpp"

namespace yoke::analyser {

/// The sources that can bound where a kernel's accesses go, with each carried value's kind settled.
/// The kernel has its accesses and loops, and is yet to be given its nodes.
[[nodiscard]] std::map<NodeId, detail::ValueSource> useful_sources(
    const Nodes& nodes, const detail::KernelSummary& kernel);

}  // namespace yoke::analyser
