#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

/// Runs a program, with no shell, on the given input, and gives its output. Throws Error if it
/// cannot be started or does not succeed; one that runs past the timeout is killed.
[[nodiscard]] std::string run_process(std::vector<std::string> command, std::string_view input,
                                      std::chrono::milliseconds timeout);

/// This machine's.
[[nodiscard]] std::string host_name();

}  // namespace yoke::detail
