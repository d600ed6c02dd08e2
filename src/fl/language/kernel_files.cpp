#include "fl/language/kernel_files.hpp"

#include <string>
#include <system_error>
#include <vector>

#include "fl/language/kernel_preprocessor.hpp"
#include "library/folder.hpp"
#include "program/text_file.hpp"
#include "support/text.hpp"

namespace yoke::fl::detail {
namespace {

namespace fs = std::filesystem;

void add_kernel_file(Library& library, const fs::path& path) {
    const std::string bytes = yoke::detail::read_file(path);
    const std::string text = preprocess_kernel_text(bytes, path);
    if (text == bytes) {
        library.add_file(path);
    } else {
        library.add_source(text, path);
    }
}

}  // namespace

void add_kernel_text(Library& library, std::string_view text, const fs::path& name) {
    library.add_source(preprocess_kernel_text(text, name), name);
}

void add_kernel_files(Library& library, const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) return add_kernel_file(library, path);
    std::vector<std::string> errors;
    for (const yoke::detail::FolderEntry& entry : yoke::detail::kernel_files(path)) {
        try {
            if (!entry.error.empty()) throw BuildError(entry.error);
            add_kernel_file(library, entry.path);
        } catch (const BuildError& error) {
            errors.emplace_back(error.what());
        }
    }
    if (!errors.empty()) throw BuildError(yoke::detail::join(errors, "\n"));
}

}  // namespace yoke::fl::detail
