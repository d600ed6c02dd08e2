#include "program/parsed_text.hpp"

namespace yoke::detail {

ParsedText::ParsedText(std::string_view source)
    : text(source),
      outline(source),
      chunks(cut_into_chunks(outline)),
      reaches(outline, chunks, outline.pragmas) {
    std::size_t depth = 0;
    for (std::size_t index = 0; index < outline.code.size(); ++index) {
        const Token& token = outline.code[index];
        if (token.is_identifier()) names_[token.text].in_code.push_back({index, depth == 0});
        if (is_opener(token.text)) ++depth;
        if (is_closer(token.text) && depth > 0) --depth;
    }
    for (const auto& [name, definitions] : outline.macros) {
        uses_macros_ |= !names_[name].in_code.empty();
        for (const Macro& macro : definitions) {
            for (const Token& token : macro.body) {
                if (token.is_identifier()) names_[token.text].is_in_a_macro = true;
            }
        }
    }
}

std::span<const Occurrence> ParsedText::occurrences(std::string_view name) const {
    const auto found = names_.find(name);
    if (found == names_.end()) return {};
    return found->second.in_code;
}

bool ParsedText::is_in_a_macro(std::string_view name) const {
    const auto found = names_.find(name);
    return found != names_.end() && found->second.is_in_a_macro;
}

bool ParsedText::has_name_from(std::string_view prefix) const {
    const auto found = names_.lower_bound(prefix);
    return found != names_.end() && found->first.starts_with(prefix);
}

}  // namespace yoke::detail
