#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "program/outline.hpp"

namespace yoke::detail {

/// Joins what the lexer leaves apart and C does not, such as `+=` and `.5f`.
[[nodiscard]] std::vector<Token> whole_tokens(std::span<const Token> tokens);

/// The macro of a `#define`, with whole tokens.
[[nodiscard]] Macro expandable_macro(const Line& line);

/// Whether drivers may have a macro of that name.
[[nodiscard]] bool may_be_predefined(std::string_view name);

/// Expands a program's own macros as C does, in whole tokens. A driver's macros stay as they are.
/// Its words live as long as it, the macros and the code all do.
class Expander {
public:
    /// Gives null for a name that is no macro.
    using Lookup = std::function<const Macro*(std::string_view)>;

    struct Call {
        std::size_t length = 0;  ///< In tokens of the code.
        std::vector<std::string_view> words;
        /// False if a compiler may give other words, as when a driver's macro is pasted.
        bool is_exact = true;
    };

    explicit Expander(Lookup lookup) : lookup_(std::move(lookup)) {}

    /// Expands the first token, with as many of the rest as that takes. A token with no text stands
    /// for a directive. Gives nothing once the work of all calls is over a limit.
    [[nodiscard]] std::optional<Call> expand_call(std::span<const Token> code);

    /// The text that all the tokens come to, if that is sure.
    [[nodiscard]] std::optional<std::string> expand_line(std::span<const Token> tokens);

private:
    struct Word {
        std::string_view text;
        bool follows_blank = false;
        bool is_final = false;      ///< It was met within its own macro, so it is never replaced.
        bool was_argument = false;  ///< A compiler has had the chance to replace it.
        bool ends_macro = false;    ///< It only marks the end of that macro's replacement.
    };
    using Words = std::vector<Word>;

    struct Input {
        Words pending;                ///< The next word is last.
        std::span<const Token> code;  ///< What follows those.
    };

    [[nodiscard]] std::optional<Word> take(Input& input);
    [[nodiscard]] bool opens_arguments(const Input& input);
    [[nodiscard]] std::vector<Words> take_arguments(const Macro& macro, Input& input);
    [[nodiscard]] Words substitute(const Macro& macro, const std::vector<Words>& arguments,
                                   std::size_t nesting);
    [[nodiscard]] Words expand_argument(const Words& argument, std::size_t nesting);
    [[nodiscard]] Words expand_pending(Input& input, std::size_t nesting);
    [[nodiscard]] Word pasted(const Word& left, const Word& right);
    [[nodiscard]] Word quoted(const Words& words);
    [[nodiscard]] std::string_view spelling_of(const Word& word);
    [[nodiscard]] std::string_view keep(std::string text);
    void spend(std::size_t words) { spent_ += words; }
    [[nodiscard]] bool has_given_up() const;

    Lookup lookup_;
    std::set<std::string_view> active_;  ///< The macros that are being replaced.
    std::set<std::string> made_;         ///< Owns the words that `#` and `##` make.
    std::size_t spent_ = 0;
    bool is_exact_ = true;
};

}  // namespace yoke::detail
