#include "program/program_state.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace yoke::detail {
namespace {

bool is_read_only(std::string_view word) {
    return word == "const" || word == "constant" || word == "__constant" || word == "sampler_t";
}

/// Follows one declaration by the words that are outside its brackets, and its opening brackets.
class Declaration {
public:
    /// Says whether `word` shows that a writable variable is defined.
    bool read(std::string_view word) {
        const std::string_view previous = std::exchange(previous_, word);
        if (word == "=" || word == "," || word == ";") return end_declarator(word);
        if (in_initializer_) return false;
        if (word == "typedef") {
            is_typedef_ = true;
        } else if (word == "extern") {
            is_extern_ = true;
        } else if (word == "*") {
            in_pointer_ = true;
            pointer_read_only_ = false;
        } else if (is_read_only(word)) {
            (in_pointer_ ? pointer_read_only_ : type_read_only_) = true;
        } else if (word == "(") {
            if (!is_attribute(previous)) is_function_ = true;
        } else if (word == "struct" || word == "union" || word == "enum") {
            expects_tag_ = true;
        } else if (word == "{") {
            if (std::exchange(expects_tag_, false)) ++names_;
        } else if (word != "[" && !is_attribute(word)) {
            expects_tag_ = false;
            ++names_;
        }
        return false;
    }

    /// Whether a brace here would open a function's body.
    [[nodiscard]] bool is_function() const { return is_function_ && !in_initializer_; }

private:
    bool end_declarator(std::string_view word) {
        const bool writable = !(in_pointer_ ? pointer_read_only_ : type_read_only_);
        // It takes a type and a name: `struct S { ... };` has only the first.
        const bool defines = word == "=" || (names_ > 1 && !is_extern_ && !is_function_);
        const bool found = writable && defines && !is_typedef_ && !in_initializer_;
        in_initializer_ = word == "=";
        in_pointer_ = false;
        is_function_ = false;
        return found;
    }

    std::string_view previous_;
    std::size_t names_ = 0;
    bool is_typedef_ = false;
    bool is_extern_ = false;
    bool is_function_ = false;
    bool expects_tag_ = false;
    bool in_initializer_ = false;
    bool in_pointer_ = false;
    bool type_read_only_ = false;
    bool pointer_read_only_ = false;
};

/// Finds the declarations with static storage. Copy it to come back to a point.
class Scanner {
public:
    /// Says whether `word` shows that a writable variable is defined.
    bool read(std::string_view word) {
        const bool opens_linkage_block = word == "{" && previous_ == "\"C\"";
        previous_ = word;
        if (opens_linkage_block) {
            declaration_.reset();
            return false;
        }
        if (is_closer(word)) {
            if (depth_ > 0) --depth_;
            if (depth_ < declaration_depth_) declaration_.reset();
            return false;
        }
        if (!declaration_ && (depth_ == 0 || word == "static")) {
            declaration_.emplace();
            declaration_depth_ = depth_;
        }
        bool found = false;
        if (declaration_ && depth_ == declaration_depth_) {
            found = declaration_->read(word);
            if (word == ";" || (word == "{" && declaration_->is_function())) declaration_.reset();
        }
        if (is_opener(word)) ++depth_;
        return found;
    }

private:
    std::optional<Declaration> declaration_;
    std::string_view previous_;
    std::size_t depth_ = 0;
    std::size_t declaration_depth_ = 0;
};

bool defines_writable_variable(const Outline& outline) {
    std::vector<std::string_view> words;
    words.reserve(outline.code.size());
    for (const Token& token : outline.code) words.emplace_back(token.text);
    Scanner scanner;
    std::vector<Scanner> at_conditionals;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (is_read_only(words[index]) && index + 1 < words.size()) {
            // A qualifier that only one branch gives proves nothing.
            if (is_marker(words[index + 1])) continue;
            // One before `static` would be missed, since that word starts the declaration.
            if (words[index + 1] == "static") std::swap(words[index], words[index + 1]);
        }
        const std::string_view word = words[index];
        if (word == Outline::if_marker) {
            at_conditionals.push_back(scanner);
        } else if (word == Outline::else_marker && !at_conditionals.empty()) {
            scanner = at_conditionals.back();
        } else if (word == Outline::endif_marker && !at_conditionals.empty()) {
            at_conditionals.pop_back();
        } else if (scanner.read(word)) {
            return true;
        }
    }
    return false;
}

bool macro_may_define_variable(const ParsedText& text) {
    if (!text.uses_macros()) return false;
    const auto is_at_top_level = [&](const auto& macro) {
        return std::ranges::any_of(text.occurrences(macro.first), &Occurrence::is_top_level);
    };
    const auto statics = text.occurrences("static");
    return std::ranges::any_of(text.outline.macros, is_at_top_level) ||
           text.is_in_a_macro("static") ||
           !std::ranges::all_of(statics, &Occurrence::is_top_level) ||
           (statics.empty() && text.reaches.everything().has("static"));
}

}  // namespace

bool may_hold_state(const ParsedText& text) {
    return macro_may_define_variable(text) || defines_writable_variable(text.outline);
}

}  // namespace yoke::detail
