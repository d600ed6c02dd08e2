#include "library/folder.hpp"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

namespace fs = std::filesystem;

class Walk {
public:
    /// The folders above count as seen, since a link to one would bring in all that is beside.
    explicit Walk(const fs::path& root) {
        std::error_code ignored;
        fs::path folder = fs::canonical(root, ignored);
        while (seen_.insert(folder).second) folder = folder.parent_path();
    }

    /// Gives the reason if the folder cannot be read.
    std::string enter(const fs::path& folder) {
        std::vector<fs::path> children;
        try {
            children.assign(fs::directory_iterator(folder), fs::directory_iterator());
        } catch (const fs::filesystem_error& error) {
            return fmt::format("cannot read the folder '{}': {}", folder.string(),
                               error.code().message());
        }
        std::ranges::sort(children);
        for (const fs::path& child : children) {
            if (!child.filename().string().starts_with('.')) visit(child);
        }
        return {};
    }

    std::vector<FolderEntry> entries;

private:
    void visit(const fs::path& path) {
        std::error_code error;
        const fs::path target = fs::canonical(path, error);
        const fs::file_status status = error ? fs::file_status() : fs::status(target, error);
        if (!fs::is_directory(status) && lower_case(path.extension().string()) != ".cl") return;
        if (!error && !seen_.insert(target).second) return;

        if (fs::is_directory(status)) {
            if (std::string why = enter(path); !why.empty()) entries.push_back({path, why});
        } else if (fs::is_regular_file(status)) {
            entries.push_back({path});
        } else {
            entries.push_back({path, fmt::format("cannot read '{}': {}", path.string(),
                                                 error ? error.message() : "not a regular file")});
        }
    }

    std::set<fs::path> seen_;
};

}  // namespace

std::vector<FolderEntry> kernel_files(const fs::path& folder) {
    Walk walk(folder);
    if (const std::string why = walk.enter(folder); !why.empty()) throw BuildError(why);
    return std::move(walk.entries);
}

}  // namespace yoke::detail
