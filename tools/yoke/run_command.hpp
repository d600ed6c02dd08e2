#pragma once

#include <iosfwd>

#include <yoke/options.hpp>

#include "run_request.hpp"

namespace yoke::cli {

/// `yoke run`: launches the kernel, saves the outputs and prints the report.
/// If it throws, no output has been replaced, unless renaming the finished files failed.
void run_kernel(const RunRequest& request, const Options& options, std::ostream& out);

}  // namespace yoke::cli
