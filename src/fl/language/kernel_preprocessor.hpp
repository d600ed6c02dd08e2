#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace yoke::fl::detail {

/// The OpenCL C for a kernel file of that name and text, with FL's includes resolved. Throws
/// BuildError.
[[nodiscard]] std::string preprocess_kernel_text(std::string_view text,
                                                 const std::filesystem::path& name);

}  // namespace yoke::fl::detail
