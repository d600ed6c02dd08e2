#pragma once

#include "cluster/muster.hpp"

namespace yoke::detail::cluster {

/// Does as rank 0 asks with this rank's devices, until it says stop. Gives what ended its program.
[[nodiscard]] Fault serve(const Roster& roster);

}  // namespace yoke::detail::cluster
