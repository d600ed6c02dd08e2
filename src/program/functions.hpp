#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "program/lexer.hpp"

namespace yoke::detail {

/// A function's definition, as it is written. It refers to the tokens.
struct Function {
    std::string_view name;
    std::size_t offset = 0;                    ///< Of its name, in the text.
    std::vector<std::string_view> specifiers;  ///< The last words before its name, less attributes.
    bool is_conditional = false;               ///< Whether an `#if` can change any of those.

    [[nodiscard]] bool is_kernel() const;

    /// Qualifiers and address spaces count on neither side.
    [[nodiscard]] bool returns(std::span<const Token> type) const;
};

[[nodiscard]] inline bool is_kernel_qualifier(std::string_view word) {
    return word == "kernel" || word == "__kernel";
}

/// The definitions in an Outline's code, from every branch. Its brackets need not pair up.
[[nodiscard]] std::vector<Function> functions_in(std::span<const Token> code);

}  // namespace yoke::detail
