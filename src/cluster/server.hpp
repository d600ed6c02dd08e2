#pragma once

#include "cluster/membership.hpp"

namespace yoke::detail::cluster {

/// Does as rank 0 asks with this rank's devices, until it says stop. Gives what ended its program.
[[nodiscard]] Fault serve(const Membership& membership);

}  // namespace yoke::detail::cluster
