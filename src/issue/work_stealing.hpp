#pragma once

#include <memory>
#include <vector>

#include "issue/issuer.hpp"

namespace yoke::detail {

/// Issues a dealt plan: each device's feeder thread takes a piece whenever the device has room for
/// one. Returns when the last is issued, whatever a device that took none is still compiling.
/// Gives WorkStealer::stretches().
std::vector<double> deal(Core& core, const std::shared_ptr<Issuer>& issuer, Lock& lock);

}  // namespace yoke::detail
