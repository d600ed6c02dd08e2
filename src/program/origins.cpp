#include "program/origins.hpp"

#include <charconv>
#include <iterator>

#include "program/lexer.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// Undoes the escapes that a file's name is given: a backslash before a character or an octal byte.
std::string unquoted(std::string_view literal) {
    std::string text;
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
        if (literal[at] != '\\') {
            text += literal[at];
            continue;
        }
        const std::string_view rest = literal.substr(at + 1, 3);
        unsigned byte = 0;
        const auto digits =
            std::from_chars(rest.data(), rest.data() + rest.size(), byte, 8).ptr - rest.data();
        text += digits > 0 ? static_cast<char>(byte) : rest.front();
        at += digits > 0 ? digits : 1;
    }
    return text;
}

}  // namespace

Origins::Origins(std::string_view text) {
    for (const Line& line : lex(text)) {
        const auto number = parse_number<std::size_t>(line.word(2));
        if (line.directive() != "line" || !number) continue;
        if (line.word(3).starts_with('"')) files_.push_back(unquoted(line.word(3)));
        starts_[line.next_number] = {files_.size() - 1, *number};
    }
}

std::optional<Origin> Origins::of(std::size_t line) const {
    const auto next = starts_.upper_bound(line);
    if (next == starts_.begin()) return std::nullopt;
    const auto& [first, start] = *std::prev(next);
    return Origin{files_[start.file], start.line + line - first};
}

}  // namespace yoke::detail
