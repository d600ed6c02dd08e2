#include "outputs.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include <yoke/error.hpp>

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

void commit_outputs(std::deque<io::OutputFile>& files, std::ostream& out, std::string_view text) {
    for (io::OutputFile& file : files) file.close();
    if (!(out << text).flush()) throw Error("cannot write to standard output");
    io::finish_despite_a_signal();
    for (io::OutputFile& file : files) file.commit();
}

void with_draft_trace(Options options, const std::function<void(const Options&)>& command) {
    if (const char* variable = std::getenv("YOKE_TRACE"); variable != nullptr && !options.trace)
        options.trace = variable;
    if (!options.trace || options.trace->empty()) return command(options);

    io::OutputFile trace(*options.trace);
    options.trace = trace.temporary_path();
    const auto commit = [&] {
        // It is empty if the command made no runtime.
        std::error_code ignored;
        if (std::filesystem::file_size(*options.trace, ignored) > 0) trace.commit();
    };
    try {
        command(options);
    } catch (...) {
        commit();
        throw;
    }
    commit();
}

}  // namespace yoke::cli
