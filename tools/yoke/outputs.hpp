#pragma once

#include <filesystem>
#include <vector>

namespace yoke::cli {

/// Throws UsageError if two of the paths lead to one file.
void check_outputs_differ(const std::vector<std::filesystem::path>& paths);

}  // namespace yoke::cli
