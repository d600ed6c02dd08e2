#include "program/unused_code.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "program/text_edit.hpp"

namespace yoke::detail {
namespace {

/// Whether a directive within a function may matter to the code after it.
bool has_lasting_effect(const Line& line) {
    if (!line.is_directive() || line.opens_conditional() || line.switches_branch() ||
        line.closes_conditional())
        return false;
    return line.directive() != "pragma" || (line.word(2) != "unroll" && line.word(2) != "nounroll");
}

/// Edits that each make a prototype of a definition.
std::multimap<std::string_view, TextEdit> body_removals(const ParsedText& text) {
    const Outline& outline = text.outline;
    std::multimap<std::string_view, TextEdit> removals;
    for (const auto& [name, tokens] : text.chunks.named) {
        if (!text.chunks.defined_functions.contains(name) || tokens.back().text != "}") continue;
        const auto last = static_cast<std::size_t>(&tokens.back() - outline.code.data());
        removals.emplace(
            name, TextEdit{outline.code[outline.partners[last]].begin, tokens.back().end, ";"});
    }
    return removals;
}

}  // namespace

std::string without_unused_code(const ParsedText& text, std::string_view kernel) {
    // Each use of the counter changes the value of the next.
    if ((!kernel.empty() && !text.chunks.defined_functions.contains(kernel)) ||
        text.reaches.everything().has("__COUNTER__"))
        return std::string(text.text);

    const auto removals = body_removals(text);
    std::vector<std::string_view> kept{kernel};
    for (const auto& [name, edit] : removals) {
        const std::string_view body = text.text.substr(edit.begin, edit.end - edit.begin);
        // A compiler may call a function with a reserved name by itself.
        if (name.starts_with('_') || std::ranges::any_of(lex(body), has_lasting_effect))
            kept.push_back(name);
    }
    const Reach reach(text.reaches.roots(), kept);
    std::vector<TextEdit> edits;
    for (const auto& [name, edit] : removals) {
        if (!reach.has(name)) edits.push_back(edit);
    }
    return apply_edits(text.text, std::move(edits));
}

}  // namespace yoke::detail
