#include "program/functions.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "program/outline.hpp"

namespace yoke::detail {
namespace {

/// More than any declaration has. They are copied at each call and each conditional.
constexpr std::size_t max_specifiers = 32;

bool is_no_part_of_a_type(std::string_view word) {
    constexpr auto words = std::to_array<std::string_view>(
        {"const", "volatile", "restrict", "static", "extern", "inline", "kernel", "global", "local",
         "constant", "private", "generic"});
    if (word.starts_with("__")) word.remove_prefix(2);
    if (word.ends_with("__")) word.remove_suffix(2);
    return std::ranges::find(words, word) != words.end();
}

bool modifies_a_type(std::string_view word) {
    return word == "unsigned" || word == "signed" || word == "long" || word == "short";
}

/// Follows the declarations at a program's top level. Copy it to come back to a point.
class Reader {
public:
    /// Gives the function whose body `token` opens, if any.
    std::optional<Function> read(const Token& token) {
        const std::string_view word = token.text;
        std::optional<Function> defined;
        if (depth_ == 0) {
            if (word == "{" && has_parameters_ && !is_initialiser_) defined = function_;
            read_outside_brackets(token);
        }
        if (is_opener(word)) ++depth_;
        if (is_closer(word) && depth_ > 0) --depth_;
        return defined;
    }

    void meet_conditional() {
        if (depth_ == 0 && !has_parameters_ && !specifiers_.empty()) is_conditional_ = true;
        name_ = nullptr;
    }

private:
    void read_outside_brackets(const Token& token) {
        const Token* name = std::exchange(name_, nullptr);
        if (token.text == ";" || token.text == "{") {
            *this = {};
        } else if (token.text == "=") {
            is_initialiser_ = true;
        } else if (token.text == "(") {
            if (name != nullptr) read_call(*name);
        } else if (!is_attribute(token.text)) {
            had_parameters_ = std::exchange(has_parameters_, false);
            if (specifiers_.size() > max_specifiers) specifiers_.erase(specifiers_.begin());
            specifiers_.emplace_back(token.text);
            if (token.is_identifier()) name_ = &token;
        }
    }

    /// A name and a list are the function's own, or a macro's call before or after those.
    void read_call(const Token& name) {
        specifiers_.pop_back();
        if (!had_parameters_) function_ = {name.text, name.begin, specifiers_, is_conditional_};
        has_parameters_ = true;
    }

    std::size_t depth_ = 0;
    std::vector<std::string_view> specifiers_;
    const Token* name_ = nullptr;  ///< The token before, if it can be a function's name.
    Function function_;
    bool has_parameters_ = false;  ///< Nothing but attributes has followed a name and a list.
    bool had_parameters_ = false;  ///< The same, before the latest word.
    bool is_initialiser_ = false;
    bool is_conditional_ = false;
};

}  // namespace

bool Function::is_kernel() const {
    return std::ranges::any_of(specifiers, is_kernel_qualifier);
}

bool Function::returns(std::span<const Token> type) const {
    std::vector<std::string_view> own = specifiers;
    std::erase_if(own, is_no_part_of_a_type);
    // From the end, since macros such as INLINE may come first.
    for (std::size_t left = type.size(); left > 0; --left) {
        const std::string& word = type[left - 1].text;
        if (is_no_part_of_a_type(word)) continue;
        if (own.empty() || own.back() != word) return false;
        own.pop_back();
    }
    return own.empty() || !modifies_a_type(own.back());
}

std::vector<Function> functions_in(std::span<const Token> code) {
    std::vector<Function> functions;
    Reader reader;
    std::vector<Reader> at_conditionals;
    for (const Token& token : code) {
        if (is_marker(token.text)) reader.meet_conditional();
        if (token.text == Outline::if_marker) {
            at_conditionals.push_back(reader);
        } else if (token.text == Outline::else_marker) {
            if (!at_conditionals.empty()) reader = at_conditionals.back();
        } else if (token.text == Outline::endif_marker) {
            if (!at_conditionals.empty()) at_conditionals.pop_back();
        } else if (std::optional<Function> function = reader.read(token)) {
            if (!at_conditionals.empty()) function->is_conditional = true;
            functions.push_back(std::move(*function));
        }
    }
    return functions;
}

}  // namespace yoke::detail
