#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "fl/language/program.hpp"

namespace yoke::fl::detail {

// These give an entry script with its external scripts, and never throw for a script's faults.

[[nodiscard]] std::shared_ptr<const Program> load_program(const std::filesystem::path& path,
                                                          const ParseOptions& options = {});
[[nodiscard]] std::shared_ptr<const Program> parse_program(std::string_view text,
                                                           const std::filesystem::path& name,
                                                           const ParseOptions& options = {});

/// The entry and then its external scripts, each once.
[[nodiscard]] std::vector<const Program*> programs_of(const Program& entry);

}  // namespace yoke::fl::detail
