#include "fl/language/inclusion.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fl/language/diagnostics.hpp"
#include "fl/language/limits.hpp"
#include "fl/language/source_text.hpp"
#include "fl/language/words.hpp"

namespace yoke::fl::detail {

Inclusion::Inclusion(std::filesystem::path file, std::vector<std::string> given)
    : path(std::move(file)), arguments(std::move(given)), key{identity_of(path)} {
    key.insert(key.end(), arguments.begin(), arguments.end());
}

Inclusion Inclusion::find(std::string_view operands, const std::filesystem::path& includer) {
    const Words words = split_words(operands);
    if (words.empty()) throw BuildError("an include needs the path of a file");
    std::filesystem::path file = path_from(includer.parent_path(), words[0]);
    if (const std::string why = why_no_file(file); !why.empty()) {
        throw BuildError(fmt::format(
            "cannot include {}: {}{}", cited(file.string()), why,
            words[0].starts_with('"') ? "; write the path of an include without quotes" : ""));
    }
    return Inclusion(std::move(file), {words.begin() + 1, words.end()});
}

void check_nesting(const std::vector<const Inclusion*>& open, const Inclusion& next) {
    auto first = std::ranges::find(open, next.key, &Inclusion::key);
    if (first != open.end()) {
        std::string cycle;
        for (; first != open.end(); ++first) cycle += (*first)->path.string() + " -> ";
        throw BuildError(fmt::format("the includes form a cycle: {}{}", cycle, next.path.string()));
    }
    if (open.size() > limits::include_depth) {
        throw OverLimit(
            fmt::format("includes nest deeper than the limit of {} levels", limits::include_depth));
    }
}

}  // namespace yoke::fl::detail
