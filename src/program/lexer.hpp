#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

inline constexpr auto assembly_keywords =
    std::to_array<std::string_view>({"asm", "__asm", "__asm__"});

/// A C preprocessing token. Every punctuator but `##` is one character long.
struct Token {
    enum class Kind : std::uint8_t {
        identifier,
        number,
        literal,  ///< A string, a character or a header name, with its delimiters.
        punctuator,
    };

    Kind kind = Kind::punctuator;
    std::string text;       ///< Without line splices, and with digraphs and trigraphs replaced.
    std::size_t begin = 0;  ///< Byte offsets into the text as it was written.
    std::size_t end = 0;
    bool follows_blank = true;  ///< Or a comment, or the start of its line.

    [[nodiscard]] bool is_identifier() const { return kind == Kind::identifier; }
};

/// A line as the preprocessor sees it: splices and comments may carry it over several real ones.
struct Line {
    std::vector<Token> tokens;
    std::size_t begin = 0;
    std::size_t end = 0;           ///< Past its newline.
    std::size_t number = 1;        ///< Of its first real line.
    std::size_t next_number = 1;   ///< Of the real line that follows it.
    bool ends_in_comment = false;  ///< It opens a block comment that is never closed.

    /// The text of a token, or nothing past the last one.
    [[nodiscard]] std::string_view word(std::size_t index) const {
        return index < tokens.size() ? std::string_view(tokens[index].text) : std::string_view();
    }

    [[nodiscard]] bool is_directive() const { return word(0) == "#"; }

    /// Such as "define"; empty for a line of code.
    [[nodiscard]] std::string_view directive() const { return is_directive() ? word(1) : ""; }

    [[nodiscard]] bool opens_conditional() const { return directive().starts_with("if"); }
    [[nodiscard]] bool switches_branch() const {
        return directive() == "else" || directive().starts_with("elif");
    }
    [[nodiscard]] bool closes_conditional() const { return directive() == "endif"; }
};

/// The lines of `text` that hold a token or an unclosed comment. Newlines must be "\n". Any text is
/// accepted: a quote that is never closed ends with its line, as in `#error` or under `#if 0`.
[[nodiscard]] std::vector<Line> lex(std::string_view text);

}  // namespace yoke::detail
