#pragma once

#include <vector>

#include <yoke/device.hpp>

namespace yoke::detail::opencl {

/// What is wrong with the files that tell the loader of drivers, which it does not report itself.
/// It loads each library that they name, so it is for when no device was found. Without
/// `has_platforms` the list is never empty.
[[nodiscard]] std::vector<Skipped> diagnose_icd_files(bool has_platforms);

}  // namespace yoke::detail::opencl
