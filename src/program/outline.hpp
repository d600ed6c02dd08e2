#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "program/lexer.hpp"

namespace yoke::detail {

/// One `#define`.
struct Macro {
    bool function_like = false;
    bool variadic = false;  ///< The last parameter takes all the remaining arguments.
    std::vector<std::string> parameters;
    std::vector<Token> body;
};

[[nodiscard]] Macro parse_macro(const Line& line);

/// The shape of a program whose conditionals may go either way. Only `#if 0` is left out.
struct Outline {
    /// These stand in `code` for the conditional directives; any `#elif` is an else_marker.
    static constexpr std::string_view if_marker = "#if";
    static constexpr std::string_view else_marker = "#else";
    static constexpr std::string_view endif_marker = "#endif";

    explicit Outline(std::string_view text);

    std::vector<Token> code;     ///< All that is outside directives, and the markers.
    std::vector<Token> pragmas;  ///< The tokens of every `#pragma`.
    std::map<std::string, std::vector<Macro>, std::less<>> macros;  ///< Every definition, by name.
    /// The name in each `#define` and `#undef`, and the names that conditions test.
    std::vector<Token> changed_names;
    std::vector<Token> tested_names;

    /// Whether brackets pair up within each branch and each macro, so that the nesting seen in
    /// `code` is what the compiler will see.
    bool balanced = true;

    /// If balanced: for each bracket in `code` the index of its mate, and for other tokens their
    /// own.
    std::vector<std::size_t> partners;

    /// The text of a token of `code`, or nothing for an index outside it.
    [[nodiscard]] std::string_view word(std::size_t index) const {
        return index < code.size() ? std::string_view(code[index].text) : std::string_view();
    }

    /// The index after a token, or after the whole group if the token opens one. Needs `balanced`.
    [[nodiscard]] std::size_t after(std::size_t index) const;

    /// The first index from `index` on that is not part of an attribute. Needs `balanced`.
    [[nodiscard]] std::size_t skip_attributes(std::size_t index) const;
};

[[nodiscard]] inline bool is_marker(std::string_view word) {
    return word == Outline::if_marker || word == Outline::else_marker ||
           word == Outline::endif_marker;
}

[[nodiscard]] inline bool is_attribute(std::string_view word) {
    return word == "__attribute__" || word == "__attribute";
}

[[nodiscard]] inline bool is_opener(std::string_view word) {
    return word == "(" || word == "[" || word == "{";
}

[[nodiscard]] inline bool is_closer(std::string_view word) {
    return word == ")" || word == "]" || word == "}";
}

}  // namespace yoke::detail
