#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace yoke::detail {

/// A file of kernels, or something that may be or hold one and cannot be read.
struct FolderEntry {
    std::filesystem::path path;
    std::string error{};
};

/// Each `*.cl` in and under the folder, in sorted path order. Hidden files and folders are left
/// out. Links are followed, but not upwards, and nothing is given twice. Throws BuildError if the
/// folder itself cannot be read.
[[nodiscard]] std::vector<FolderEntry> kernel_files(const std::filesystem::path& folder);

}  // namespace yoke::detail
