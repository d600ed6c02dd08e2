#pragma once

#include <string>
#include <vector>

#include <yoke/device.hpp>

namespace yoke::detail::opencl {

/// How the loader is told of one driver.
struct Registration {
    std::string source;   ///< A file or a variable.
    std::string library;  ///< Empty if the file names none, or cannot be read.
};

/// It lists the real drivers' libraries, with colons between, while the loader is shown only yoke.
inline constexpr const char* drivers_variable = "YOKE_DRIVERS";

/// All that the environment names, in any form that one of the loaders takes, but for yoke itself.
[[nodiscard]] std::vector<Registration> registered_drivers();

/// What is wrong with the files that tell the loader of drivers, which it does not report itself.
/// It loads each library that they name, so it is for when no device was found. Without
/// `has_platforms` the list is never empty.
[[nodiscard]] std::vector<Skipped> diagnose_icd_files(bool has_platforms);

}  // namespace yoke::detail::opencl
