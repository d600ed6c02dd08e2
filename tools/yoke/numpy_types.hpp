#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <yoke/kernel.hpp>

#include "io/npy_header.hpp"

namespace yoke::cli {

/// Whether it points to void.
[[nodiscard]] bool takes_any_type(const Parameter& parameter);

[[nodiscard]] io::NpyType numpy_type(Scalar scalar);

/// The type of a scalar or of a vector's components. A struct is a record without fields, and void
/// is bytes.
[[nodiscard]] io::NpyType numpy_type(const Parameter& parameter);

/// How elements of a parameter's type look to NumPy. A vector's components, padding included, are
/// a last axis.
[[nodiscard]] io::NpyLayout numpy_layout(const Parameter& parameter,
                                         std::vector<std::uint64_t> shape);

/// Why such an array cannot be what the parameter points to, worded to follow "the file ".
/// Nothing if it can, as long as its values are in range.
[[nodiscard]] std::optional<std::string> mismatch(const io::NpyLayout& layout,
                                                  const Parameter& parameter);

/// What an array with no mismatch becomes for the parameter.
[[nodiscard]] io::NpyLayout converted(io::NpyLayout layout, const Parameter& parameter);

}  // namespace yoke::cli
