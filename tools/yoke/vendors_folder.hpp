#pragma once

#include <filesystem>
#include <string>

namespace yoke::cli {

/// A folder for OCL_ICD_VENDORS that names only one of yoke's own drivers, such as "yoke_platform".
/// Throws Error if that is not installed.
[[nodiscard]] std::filesystem::path vendors_folder_for(const std::string& driver);

/// A folder among the temporary files that only this user can change. Throws Error.
[[nodiscard]] std::filesystem::path private_folder();

}  // namespace yoke::cli
