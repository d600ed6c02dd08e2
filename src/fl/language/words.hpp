#pragma once

#include <string_view>
#include <vector>

namespace yoke::fl::detail {

// All that these give are views of the text that they are given, even when they are empty.

using Words = std::vector<std::string_view>;

inline constexpr std::string_view blanks = " \t\v\f";

/// A letter or digit of ASCII, or `_`.
[[nodiscard]] bool is_name_character(char c);

[[nodiscard]] std::string_view skip_blanks(std::string_view text);
[[nodiscard]] std::string_view without_comment(std::string_view text);

/// What is between blanks.
[[nodiscard]] Words split_words(std::string_view text);

/// The same up to a comment, but a colon is a word of its own. So is what starts with a quote, up
/// to and with the next quote if there is one.
[[nodiscard]] Words split_declaration(std::string_view text);

}  // namespace yoke::fl::detail
