#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program/outline.hpp"

namespace yoke::detail {

using Words = std::vector<std::string_view>;
using Macros = decltype(Outline::macros);

/// Expands macros, roughly. Its words live as long as it, the macros and the code all do.
class Expander {
public:
    explicit Expander(const Macros& macros) : macros_(macros) {}

    /// Where a name has several definitions, `variant` picks one. Gives nothing once the work of
    /// all calls is over a limit.
    [[nodiscard]] std::optional<Words> expand(std::span<const Token> code, std::size_t variant = 0);

private:
    /// A word still to be read or, if `ends_macro`, the end of that macro's replacement.
    struct Pending {
        std::string_view word;
        bool ends_macro = false;
    };
    using Input = std::vector<Pending>;  ///< The next word is last.

    static void push(Input& input, const Words& words);
    /// Empty at the end of the input.
    std::string_view take(Input& input);
    void spend(std::size_t words);
    /// As in C, a name that is met within its own replacement is never replaced, even as an
    /// argument later. To mark it so, it is made a view of its key in the macros.
    [[nodiscard]] const Macro* macro_called(std::string_view& name, const Input& input);
    std::vector<Words> take_arguments(const Macro& macro, Input& input);
    Words substitute(const Macro& macro, const std::vector<Words>& arguments);
    Words expand_words(const Words& words, std::size_t nesting);

    const Macros& macros_;
    std::set<std::string_view> active_;  ///< Macros that are being replaced, and so are left alone.
    std::set<std::string> pasted_;       ///< Owns the words that pasting makes.
    std::size_t variant_ = 0;
    std::size_t spent_ = 0;
    bool gave_up_ = false;
};

}  // namespace yoke::detail
