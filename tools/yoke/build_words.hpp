#pragma once

#include <string>
#include <vector>

#include <yoke/program.hpp>

namespace yoke::cli {

/// The values of -D, -I and --flags.
struct BuildWords {
    std::vector<std::string> defines;
    std::vector<std::string> include_dirs;
    std::vector<std::string> flags;
};

/// Throws UsageError.
[[nodiscard]] BuildOptions parse_build_options(const BuildWords& words);

}  // namespace yoke::cli
