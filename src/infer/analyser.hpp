#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include "infer/summary.hpp"

namespace yoke::detail {

/// The analyser that was built or installed with the library. Empty if there is none.
[[nodiscard]] std::filesystem::path find_analyser();

/// Runs the analyser on a program's text. It is a process of its own, because a second LLVM beside
/// a driver's crashes. Throws Error if it cannot be run, fails or takes too long.
[[nodiscard]] Summary run_analyser(const std::filesystem::path& path, std::string_view text,
                                   std::string_view flags, std::chrono::milliseconds timeout);

/// The same, for whatever the flags make it write.
[[nodiscard]] std::string analyser_output(const std::filesystem::path& path, std::string_view text,
                                          std::string_view flags,
                                          std::chrono::milliseconds timeout);

}  // namespace yoke::detail
