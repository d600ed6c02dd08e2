#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace yoke::io {

/// A value in the part of Python's syntax that .npy headers use. It points into the parsed text.
struct PythonLiteral {
    enum class Kind : std::uint8_t {
        word,      ///< A number, True or False.
        string,    ///< In quotes.
        sequence,  ///< A list or tuple.
        dict,      ///< Its items are keys and values in turn.
    };

    Kind kind = Kind::word;
    std::string_view source;  ///< With its quotes or brackets.
    std::vector<PythonLiteral> items{};

    /// A string's contents, with escapes left as they are.
    [[nodiscard]] std::string_view unquoted() const { return source.substr(1, source.size() - 2); }
};

/// Throws std::invalid_argument unless the text is one literal.
[[nodiscard]] PythonLiteral parse_python_literal(std::string_view text);

}  // namespace yoke::io
