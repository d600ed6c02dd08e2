#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <yoke/kernel.hpp>

namespace yoke::detail {

// Each gives nothing unless the word is OpenCL C's own for one.
[[nodiscard]] std::optional<ImageKind> image_kind_of(std::string_view word);
[[nodiscard]] std::optional<ImageParameter::Access> image_access_of(std::string_view word);

/// Puts OpenCL C's own names in place of a program's typedefs for images and samplers. Drivers
/// report a parameter's type only by its name, and PoCL itself takes any other for a pointer.
[[nodiscard]] std::string with_plain_image_types(std::string_view text);

}  // namespace yoke::detail
