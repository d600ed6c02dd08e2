#include "fl/run/buffer_names.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "fl/language/diagnostics.hpp"
#include "support/text.hpp"

namespace yoke::fl {
namespace detail {

std::vector<std::string> names_of(const Program& program, Define::Kind kind) {
    std::vector<std::string> names;
    if (kind == Define::Kind::texture) names.emplace_back("in");
    for (const Define& define : program.defines) {
        if (define.kind == kind) names.push_back(define.name);
    }
    return names;
}

void require_buffer(const Program& program, Define::Kind kind, std::string_view name) {
    const std::vector<std::string> names = names_of(program, kind);
    if (std::ranges::find(names, name) != names.end()) return;
    throw ArgumentError(fmt::format("{} has no {} '{}'; it has {}{}", program.file,
                                    kind == Define::Kind::texture ? "texture" : "array", name,
                                    names.empty() ? "none" : yoke::detail::join(names),
                                    suggestion(name, names)));
}

}  // namespace detail

std::vector<std::string> Script::texture_names() const {
    return names_of(*program_, detail::Define::Kind::texture);
}

std::vector<std::string> Script::array_names() const {
    return names_of(*program_, detail::Define::Kind::array);
}

}  // namespace yoke::fl
