#pragma once

#include <iosfwd>
#include <optional>

#include <yoke/options.hpp>

#include "cluster.hpp"
#include "run_request.hpp"

namespace yoke::cli {

/// `yoke run`: launches the kernel, on the cluster if there is one, saves the outputs and prints
/// the report. If it throws, no output has been replaced, unless naming the finished files failed.
void run_kernel(const RunRequest& request, const std::optional<ClusterDevices>& cluster,
                const Options& options, std::ostream& out);

}  // namespace yoke::cli
