#pragma once

#include <filesystem>
#include <string_view>

#include <yoke/library.hpp>

namespace yoke::fl::detail {

// These add kernel files to a library, after FL's own preprocessing of them. They throw BuildError.

/// A `.cl` file, or all in and under a folder. One error names every file that cannot be read or
/// preprocessed, after the others have been added.
void add_kernel_files(Library& library, const std::filesystem::path& path);
void add_kernel_text(Library& library, std::string_view text, const std::filesystem::path& name);

}  // namespace yoke::fl::detail
