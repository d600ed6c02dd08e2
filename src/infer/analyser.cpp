#include "infer/analyser.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <sstream>
#include <string>
#include <vector>

#include <yoke/runtime.hpp>

#include "support/process.hpp"

namespace yoke::detail {

namespace fs = std::filesystem;

namespace {

std::atomic<const char*> suggested = "";

}  // namespace

bool suggest_analyser(const char* path) noexcept {
    suggested = path;
    return true;
}

fs::path find_analyser() {
    // An installation may have been moved, so it is looked for from the program and the library.
    std::error_code ignored;
    std::vector<fs::path> places;
    if (const fs::path program = fs::read_symlink("/proc/self/exe", ignored); !program.empty())
        places.push_back(program.parent_path().parent_path() / YOKE_ANALYSER_IN_PREFIX);
    if (Dl_info library{}; dladdr(reinterpret_cast<void*>(&find_analyser), &library) != 0) {
        if (const fs::path file = fs::canonical(library.dli_fname, ignored); !file.empty())
            places.push_back((file.parent_path() / YOKE_ANALYSER_FROM_LIBRARY).lexically_normal());
    }
    places.insert(places.end(), {suggested.load(), YOKE_ANALYSER_BUILT, YOKE_ANALYSER_INSTALLED});
    for (const fs::path& place : places) {
        if (access(place.c_str(), X_OK) == 0) return place;
    }
    return {};
}

std::string analyser_output(const fs::path& path, std::string_view text, std::string_view flags,
                            std::chrono::milliseconds timeout) {
    std::vector<std::string> command{path.string()};
    std::istringstream words{std::string(flags)};
    for (std::string word; words >> word;) command.push_back(word);
    return run_process(command, text, timeout);
}

Summary run_analyser(const fs::path& path, std::string_view text, std::string_view flags,
                     std::chrono::milliseconds timeout) {
    return parse_summary(analyser_output(path, text, flags, timeout));
}

}  // namespace yoke::detail
