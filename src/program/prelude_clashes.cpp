#include "program/prelude_clashes.hpp"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "program/range_prelude.hpp"

namespace yoke::detail {
namespace {

bool clashes_with(const ParsedText& text, std::initializer_list<std::string_view> built_ins) {
    const Outline& outline = text.outline;
    const Chunks& chunks = text.chunks;
    const auto is_in = [](const std::vector<Token>& tokens, std::string_view part) {
        return std::ranges::find(tokens, part, &Token::text) != tokens.end();
    };
    const auto is_macro = [&](std::string_view name) {
        return is_in(outline.changed_names, name) || is_in(outline.tested_names, name) ||
               is_in(outline.pragmas, fmt::format("\"{}\"", name));
    };
    return std::ranges::any_of(built_ins, [&](std::string_view name) {
        const std::string replacement = fmt::format("{}{}", replacement_prefix, name);
        // Before 2.0 there is no such built-in, and the prelude leaves a program's own alone.
        const bool is_own =
            name == "get_global_linear_id" && chunks.defined_functions.contains(name);
        return is_macro(name) || (chunks.declared_functions.contains(name) && !is_own) ||
               is_macro(replacement) || text.reaches.everything().has(replacement);
    });
}

/// A label, as in `size_t f(uint) asm("symbol")`, follows a declarator and has no operands.
bool is_assembly_statement(const Outline& outline, const Occurrence& keyword) {
    if (keyword.is_top_level || !outline.balanced) return false;
    const std::string_view before = outline.word(keyword.index - 1);
    const std::size_t open = keyword.index + 1;
    if (before == ";" || before == "{" || before == "}" || before == "else") return true;
    if (outline.word(open) != "(") return outline.word(open).find("volatile") != std::string::npos;
    const auto operands = std::span(outline.code).subspan(open, outline.partners[open] - open);
    return std::ranges::count(operands, ":", &Token::text) > 0;
}

bool may_have_assembly_label(const ParsedText& text) {
    return std::ranges::any_of(assembly_keywords, [&](std::string_view keyword) {
        if (!text.reaches.everything().has(keyword)) return false;
        const std::span<const Occurrence> uses = text.occurrences(keyword);
        return uses.empty() || text.is_in_a_macro(keyword) ||
               !std::ranges::all_of(uses, [&](const Occurrence& use) {
                   return is_assembly_statement(text.outline, use);
               });
    });
}

}  // namespace

PreludeClashes prelude_clashes(const ParsedText& text) {
    const Reach& all = text.reaches.everything();
    return {
        .range = clashes_with(text, {"get_global_offset", "get_group_id", "get_global_size",
                                     "get_num_groups", "get_global_linear_id"}),
        .ids = clashes_with(text, {"get_global_id", "get_work_dim"}),
        // The pragma gives a function another symbol, and may stand in a string.
        .symbols = text.text.find("redefine_extname") != std::string_view::npos ||
                   all.has_any({"weakref", "__weakref__"}) ||
                   all.has_any_prefix(
                       {"_Z12get_", "_Z13get_", "_Z14get_", "_Z15get_", "_Z17get_", "_Z20get_"}) ||
                   may_have_assembly_label(text),
    };
}

}  // namespace yoke::detail
