#include "outputs.hpp"

#include <fmt/core.h>

#include <set>

#include "usage_error.hpp"

namespace yoke::cli {

void check_outputs_differ(const std::vector<std::filesystem::path>& paths) {
    std::set<std::filesystem::path> seen;
    for (const std::filesystem::path& path : paths) {
        std::error_code unresolved;
        std::filesystem::path resolved = std::filesystem::absolute(path, unresolved);
        if (!unresolved) resolved = std::filesystem::weakly_canonical(resolved, unresolved);
        if (!unresolved && !seen.insert(resolved).second) {
            throw UsageError(fmt::format("{} is named for two outputs", path.string()));
        }
    }
}

}  // namespace yoke::cli
