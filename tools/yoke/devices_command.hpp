#pragma once

#include <iosfwd>
#include <optional>

#include <yoke/options.hpp>

#include "cluster.hpp"

namespace yoke::cli {

/// What `yoke devices` is asked to do.
struct DevicesRequest {
    bool json = false;
    bool rank = false;
    bool test = false;
};

/// `yoke devices`: prints the cluster's devices, or else those that the options select, and what
/// was skipped. Throws if there is no device, or, after printing, if the self-test failed.
void list_devices(const DevicesRequest& request, const std::optional<ClusterDevices>& cluster,
                  Options options, std::ostream& out);

}  // namespace yoke::cli
