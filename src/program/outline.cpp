#include "program/outline.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

namespace yoke::detail {
namespace {

/// A branch nests like a bracket, which keeps brackets from pairing across its edges.
std::string_view closer_of(std::string_view opener) {
    if (opener == "(") return ")";
    if (opener == "[") return "]";
    if (opener == "{") return "}";
    return Outline::endif_marker;
}

std::optional<std::vector<std::size_t>> pair_brackets(const std::vector<Token>& tokens) {
    std::vector<std::size_t> partners(tokens.size());
    std::iota(partners.begin(), partners.end(), std::size_t{0});
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view word = tokens[index].text;
        if (is_opener(word) || word == Outline::if_marker) {
            open.push_back(index);
        } else if (word == Outline::else_marker) {
            if (open.empty() || tokens[open.back()].text != Outline::if_marker) return std::nullopt;
        } else if (is_closer(word) || word == Outline::endif_marker) {
            if (open.empty() || closer_of(tokens[open.back()].text) != word) return std::nullopt;
            if (is_closer(word)) std::swap(partners[index], partners[open.back()]);
            open.pop_back();
        }
    }
    if (!open.empty()) return std::nullopt;
    return partners;
}

/// Such text is often prose or broken code. The directives around it stay.
std::vector<Line> without_if_zero(std::vector<Line> lines) {
    std::vector<Line> kept;
    std::size_t dead_depth = 0;
    for (Line& line : lines) {
        if (dead_depth == 1 && line.switches_branch()) dead_depth = 0;
        if (dead_depth > 0 && line.closes_conditional()) --dead_depth;
        if (dead_depth > 0) {
            if (line.opens_conditional()) ++dead_depth;
            continue;
        }
        if (line.directive() == "if" && line.word(2) == "0" && line.word(3).empty()) dead_depth = 1;
        kept.push_back(std::move(line));
    }
    return kept;
}

std::string_view marker_for(const Line& line) {
    if (line.opens_conditional()) return Outline::if_marker;
    if (line.switches_branch()) return Outline::else_marker;
    if (line.closes_conditional()) return Outline::endif_marker;
    return {};
}

}  // namespace

Macro parse_macro(const Line& line) {
    constexpr std::size_t name = 2;
    Macro macro;
    std::size_t next = std::min(name + 1, line.tokens.size());
    macro.function_like = line.word(next) == "(" && !line.tokens[next].follows_blank;
    if (macro.function_like) {
        for (; next < line.tokens.size() && line.word(next - 1) != ")"; ++next) {
            if (line.tokens[next].is_identifier()) macro.parameters.emplace_back(line.word(next));
            if (line.word(next) != "." || macro.variadic) continue;
            macro.variadic = true;
            if (!line.tokens[next - 1].is_identifier())
                macro.parameters.emplace_back("__VA_ARGS__");
        }
    }
    macro.body.assign(line.tokens.begin() + static_cast<std::ptrdiff_t>(next), line.tokens.end());
    return macro;
}

Outline::Outline(std::string_view text) {
    for (Line& line : without_if_zero(lex(text))) {
        if ((line.directive() == "define" || line.directive() == "undef") && line.tokens.size() > 2)
            changed_names.push_back(line.tokens[2]);
        if (!line.is_directive()) {
            std::ranges::move(line.tokens, std::back_inserter(code));
        } else if (const std::string_view marker = marker_for(line); !marker.empty()) {
            code.push_back({Token::Kind::punctuator, std::string(marker), line.begin, line.end});
            std::ranges::copy_if(std::span(line.tokens).subspan(2),
                                 std::back_inserter(tested_names), &Token::is_identifier);
        } else if (line.directive() == "pragma") {
            std::ranges::move(line.tokens, std::back_inserter(pragmas));
        } else if (line.directive() == "define" && !line.word(2).empty()) {
            Macro macro = parse_macro(line);
            if (!pair_brackets(macro.body)) balanced = false;
            macros[line.tokens[2].text].push_back(std::move(macro));
        }
    }
    if (auto paired = pair_brackets(code)) {
        partners = std::move(*paired);
    } else {
        balanced = false;
    }
}

std::size_t Outline::after(std::size_t index) const {
    return std::max(index, partners[index]) + 1;
}

std::size_t Outline::skip_attributes(std::size_t index) const {
    while (is_attribute(word(index)) && word(index + 1) == "(") index = after(index + 1);
    return index;
}

}  // namespace yoke::detail
