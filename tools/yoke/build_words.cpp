#include "build_words.hpp"

#include <fmt/format.h>

#include "usage_error.hpp"

namespace yoke::cli {

BuildOptions parse_build_options(const BuildWords& words) {
    BuildOptions options;
    options.flags = fmt::to_string(fmt::join(words.flags, " "));
    options.include_dirs.assign(words.include_dirs.begin(), words.include_dirs.end());
    for (const std::string& define : words.defines) {
        const std::size_t equals = define.find('=');
        const std::string name = define.substr(0, equals);
        if (name.empty()) throw UsageError(fmt::format("-D '{}' names no macro", define));
        options.defines[name] = equals == std::string::npos ? "1" : define.substr(equals + 1);
    }
    return options;
}

}  // namespace yoke::cli
