#include "program/program_state.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

namespace yoke::detail {
namespace {

using Words = std::vector<std::string_view>;

/// Past these, expansion stops and the answer is "may".
constexpr std::size_t max_expanded_words = std::size_t{1} << 22;
constexpr std::size_t max_scanned_words = std::size_t{1} << 27;
constexpr std::size_t max_argument_nesting = 256;

bool is_read_only(std::string_view word) {
    return word == "const" || word == "constant" || word == "__constant" || word == "sampler_t";
}

/// Expands macros, roughly: where a name has several definitions, `variant` picks one.
class Expander {
public:
    explicit Expander(const Outline& outline) : outline_(outline) {}

    std::optional<Words> expand_program(std::size_t variant) {
        variant_ = variant;
        Words words;
        for (const Token& token : outline_.code) words.emplace_back(token.text);
        words = expand(words, 0);
        if (gave_up_) return std::nullopt;
        return words;
    }

private:
    /// A word still to be read or, if `ends_macro`, the end of that macro's replacement.
    struct Pending {
        std::string_view word;
        bool ends_macro = false;
    };
    using Input = std::vector<Pending>;  ///< The next word is last.

    static void push(Input& input, const Words& words) {
        for (std::size_t left = words.size(); left > 0; --left) input.push_back({words[left - 1]});
    }

    /// Empty at the end of the input.
    std::string_view take(Input& input) {
        while (!input.empty()) {
            const Pending next = input.back();
            input.pop_back();
            if (!next.ends_macro) return next.word;
            active_.erase(next.word);
        }
        return {};
    }

    void spend(std::size_t words) {
        spent_ += words;
        if (spent_ > max_expanded_words) gave_up_ = true;
    }

    [[nodiscard]] const Macro* macro_called(std::string_view name, const Input& input) const {
        const auto found = outline_.macros.find(name);
        // Headers shared with a host compiler define `constant` away, but only for that compiler.
        if (found == outline_.macros.end() || active_.contains(name) || is_read_only(name)) {
            return nullptr;
        }
        const Macro& macro = found->second[std::min(variant_, found->second.size() - 1)];
        const auto next =
            std::ranges::find(input.rbegin(), input.rend(), false, &Pending::ends_macro);
        const bool has_arguments = next != input.rend() && next->word == "(";
        return has_arguments || !macro.function_like ? &macro : nullptr;
    }

    std::vector<Words> take_arguments(const Macro& macro, Input& input) {
        if (!macro.function_like) return {};
        take(input);
        std::vector<Words> arguments(1);
        std::size_t depth = 0;
        for (auto word = take(input); !word.empty(); word = take(input)) {
            if (word == "(") ++depth;
            if (word == ")" && depth-- == 0) break;
            const bool takes_rest = macro.variadic && arguments.size() == macro.parameters.size();
            if (word == "," && depth == 0 && !takes_rest) {
                arguments.emplace_back();
            } else {
                arguments.back().push_back(word);
            }
            spend(1);
        }
        arguments.resize(macro.parameters.size());
        return arguments;
    }

    Words substitute(const Macro& macro, const std::vector<Words>& arguments) {
        Words result;
        bool pasting = false;
        bool has_left_operand = false;
        for (const Token& token : macro.body) {
            if (gave_up_) break;
            if (token.text == "##") {
                pasting = true;
                continue;
            }
            const auto parameter = std::ranges::find(macro.parameters, token.text);
            Words words = parameter == macro.parameters.end()
                              ? Words{token.text}
                              : arguments[parameter - macro.parameters.begin()];
            if (pasting && has_left_operand && !words.empty()) {
                words.front() = *pasted_.insert(std::string(result.back()).append(words[0])).first;
                spend(words.front().size());
                result.pop_back();
            }
            has_left_operand = !words.empty() || (pasting && has_left_operand);
            pasting = false;
            spend(words.size() + 1);
            std::ranges::copy(words, std::back_inserter(result));
        }
        return result;
    }

    Words expand(const Words& words, std::size_t nesting) {
        if (nesting > max_argument_nesting) gave_up_ = true;
        Input input;
        push(input, words);
        Words output;
        for (auto word = take(input); !word.empty() && !gave_up_; word = take(input)) {
            const Macro* macro = macro_called(word, input);
            if (macro == nullptr) {
                output.push_back(word);
                continue;
            }
            std::vector<Words> arguments = take_arguments(*macro, input);
            for (Words& argument : arguments) argument = expand(argument, nesting + 1);
            active_.insert(word);
            input.push_back({word, true});
            push(input, substitute(*macro, arguments));
        }
        return output;
    }

    const Outline& outline_;
    std::set<std::string_view> active_;  ///< Macros that are being replaced, and so are left alone.
    std::set<std::string> pasted_;       ///< Owns the words that pasting makes.
    std::size_t variant_ = 0;
    std::size_t spent_ = 0;
    bool gave_up_ = false;
};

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

/// Finds the declarations with static storage in expanded code. Copy it to come back to a point.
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

bool defines_writable_variable(Words words) {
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

}  // namespace

bool may_hold_state(const Outline& outline) {
    std::size_t variants = 1;
    for (const auto& [name, definitions] : outline.macros) {
        variants = std::max(variants, definitions.size());
    }
    if (variants * outline.code.size() > max_scanned_words) return true;
    Expander expander(outline);
    for (std::size_t variant = 0; variant < variants; ++variant) {
        std::optional<Words> words = expander.expand_program(variant);
        if (!words || defines_writable_variable(std::move(*words))) return true;
    }
    return false;
}

}  // namespace yoke::detail
