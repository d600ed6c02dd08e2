#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <yoke/kernel.hpp>

#include "io/npy_header.hpp"

namespace yoke::cli {

/// How `count` elements of a kernel's type look to NumPy. A vector's components, padding included,
/// are a last axis, and a struct is a record without fields.
[[nodiscard]] io::NpyLayout numpy_layout(ElementType type, std::uint64_t count);

/// Why such an array cannot be what the parameter points to, worded to follow "the file ".
/// Nothing if it can.
[[nodiscard]] std::optional<std::string> mismatch(const io::NpyLayout& layout,
                                                  const Parameter& parameter);

}  // namespace yoke::cli
