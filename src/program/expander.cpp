#include "program/expander.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace yoke::detail {
namespace {

constexpr std::size_t max_expanded_words = std::size_t{1} << 22;
constexpr std::size_t max_argument_nesting = 256;

/// So many bytes of a long word, or parameters to look through, cost as much as a word.
constexpr std::size_t steps_in_a_word = 16;

bool are_one_token(const Token& left, const Token& right) {
    static constexpr auto operators = std::to_array<std::string_view>(
        {"->", "++", "--", "<<", ">>", "<=", ">=",  "==",  "!=", "&&", "||",  "*=", "/=",
         "%=", "+=", "-=", "&=", "^=", "|=", "<<=", ">>=", "::", "..", "...", ".*", "->*"});
    static constexpr auto encodings = std::to_array<std::string_view>({"L", "u", "U", "u8"});
    if (right.follows_blank || right.is_identifier()) return false;
    if (right.kind == Token::Kind::number) return left.text == ".";
    if (right.kind == Token::Kind::literal) return std::ranges::count(encodings, left.text) > 0;
    return left.kind == Token::Kind::punctuator &&
           std::ranges::count(operators, left.text + right.text) > 0;
}

}  // namespace

std::vector<Token> whole_tokens(std::span<const Token> tokens) {
    std::vector<Token> whole;
    for (const Token& token : tokens) {
        if (whole.empty() || !are_one_token(whole.back(), token)) {
            whole.push_back(token);
            continue;
        }
        whole.back().kind = token.kind;
        whole.back().text += token.text;
        whole.back().end = token.end;
    }
    return whole;
}

Macro expandable_macro(const Line& line) {
    Macro macro = parse_macro(line);
    macro.body = whole_tokens(macro.body);
    return macro;
}

bool may_be_predefined(std::string_view name) {
    static constexpr auto prefixes = std::to_array<std::string_view>(
        {"__",    "_CL",   "cl_",    "CL_",    "CLK_",   "FP_",   "FLT_",   "DBL_",
         "HALF_", "M_",    "CHAR_",  "SCHAR_", "UCHAR_", "SHRT_", "USHRT_", "INT_",
         "UINT_", "LONG_", "ULONG_", "HUGE_",  "POCL",   "LLVM",  "NV_"});
    static constexpr auto names =
        std::to_array<std::string_view>({"NULL", "NAN", "INFINITY", "MAXFLOAT"});
    // Programs paste such a prefix, and no macro is one.
    const auto goes_on_from = [&](std::string_view prefix) {
        return name.size() > prefix.size() && name.starts_with(prefix);
    };
    return std::ranges::any_of(prefixes, goes_on_from) || std::ranges::count(names, name) > 0;
}

std::optional<Expander::Call> Expander::expand_call(std::span<const Token> code) {
    is_exact_ = true;
    Input input{{{code.front().text}}, code.subspan(1)};
    Call call;
    for (const Word& word : expand_pending(input, 0)) call.words.push_back(word.text);
    if (has_given_up()) return std::nullopt;
    call.length = code.size() - input.code.size();
    call.is_exact = is_exact_;
    return call;
}

std::optional<std::string> Expander::expand_line(std::span<const Token> tokens) {
    is_exact_ = true;
    Words words;
    for (const Token& token : tokens) words.push_back({token.text, token.follows_blank});
    std::string text;
    for (const Word& word : expand_argument(words, 0))
        text.append(word.follows_blank && !text.empty() ? " " : "").append(word.text);
    if (has_given_up() || !is_exact_) return std::nullopt;
    return text;
}

bool Expander::has_given_up() const {
    return spent_ > max_expanded_words;
}

std::optional<Expander::Word> Expander::take(Input& input) {
    while (!input.pending.empty()) {
        Word word = input.pending.back();
        input.pending.pop_back();
        if (!word.ends_macro) {
            word.is_final = word.is_final || active_.contains(word.text);
            return word;
        }
        active_.erase(word.text);
    }
    return std::nullopt;
}

bool Expander::opens_arguments(const Input& input) {
    const Words& pending = input.pending;
    const auto next = std::ranges::find(pending.rbegin(), pending.rend(), false, &Word::ends_macro);
    spend(static_cast<std::size_t>(next - pending.rbegin()) / steps_in_a_word);
    if (next != pending.rend()) return next->text == "(";
    return !input.code.empty() && input.code.front().text == "(";
}

std::vector<Expander::Words> Expander::take_arguments(const Macro& macro, Input& input) {
    const auto next = [&]() -> std::optional<Word> {
        if (std::optional<Word> word = take(input); word || input.code.empty()) return word;
        const Token& token = input.code.front();
        input.code = input.code.subspan(1);
        return Word{token.text, token.follows_blank};
    };
    next();
    std::vector<Words> arguments(1);
    std::size_t depth = 0;
    std::optional<Word> word = next();
    for (; word && (word->text != ")" || depth-- > 0); word = next()) {
        if (word->text == "(") ++depth;
        // Each use of the counter changes it, and an argument is expanded once for all its uses.
        if (word->text.empty() || word->text == "__COUNTER__") is_exact_ = false;
        const bool takes_rest = macro.variadic && arguments.size() == macro.parameters.size();
        if (word->text == "," && depth == 0 && !takes_rest) {
            arguments.emplace_back();
        } else {
            arguments.back().push_back(*word);
        }
        spend(1);
    }
    if (!word) is_exact_ = false;
    arguments.resize(macro.parameters.size());
    spend(arguments.size());
    return arguments;
}

std::string_view Expander::keep(std::string text) {
    spend(text.size());
    return *made_.insert(std::move(text)).first;
}

std::string_view Expander::spelling_of(const Word& word) {
    if (word.was_argument && may_be_predefined(word.text)) is_exact_ = false;
    return word.text;
}

Expander::Word Expander::pasted(const Word& left, const Word& right) {
    return {keep(std::string(spelling_of(left)).append(spelling_of(right))), left.follows_blank};
}

Expander::Word Expander::quoted(const Words& words) {
    std::string text = "\"";
    for (const Word& word : words) {
        if (word.follows_blank && &word != &words.front()) text += ' ';
        for (const char c : spelling_of(word)) {
            if (c == '"' || c == '\\') text += '\\';
            text += c;
        }
    }
    return {keep(text + '"')};
}

Expander::Words Expander::expand_argument(const Words& argument, std::size_t nesting) {
    if (nesting > max_argument_nesting) spend(max_expanded_words);
    Input input{{argument.rbegin(), argument.rend()}, {}};
    Words words = expand_pending(input, nesting);
    for (Word& word : words) {
        word.was_argument = true;
        if (word.text == "__COUNTER__") is_exact_ = false;
    }
    return words;
}

Expander::Words Expander::substitute(const Macro& macro, const std::vector<Words>& arguments,
                                     std::size_t nesting) {
    const std::vector<Token>& body = macro.body;
    const auto is = [&](std::size_t at, std::string_view word) {
        return at < body.size() && body[at].text == word;
    };
    const auto parameter_at = [&](std::size_t at) -> std::size_t {
        spend(1 + arguments.size() / steps_in_a_word);
        if (at >= body.size()) return arguments.size();
        return std::ranges::find(macro.parameters, body[at].text) - macro.parameters.begin();
    };
    std::vector<std::optional<Words>> expanded(arguments.size());
    Words result;
    bool has_left_operand = false;
    for (std::size_t at = 0; at < body.size() && !has_given_up(); ++at) {
        if (is(at, "##")) continue;
        if (is(at, "__VA_OPT__")) is_exact_ = false;
        const bool pastes = is(at - 1, "##");
        const bool follows_blank = body[at].follows_blank;
        const std::size_t parameter = parameter_at(at);
        Words words{{body[at].text}};
        if (is(at, "#") && parameter_at(at + 1) < arguments.size()) {
            words = {quoted(arguments[parameter_at(++at)])};
        } else if (parameter < arguments.size() && (pastes || is(at + 1, "##"))) {
            words = arguments[parameter];
        } else if (parameter < arguments.size()) {
            std::optional<Words>& once = expanded[parameter];
            if (!once) once = expand_argument(arguments[parameter], nesting + 1);
            words = *once;
        }
        if (!words.empty()) words.front().follows_blank = follows_blank;

        if (pastes && macro.variadic && parameter + 1 == arguments.size() && is(at - 2, ",")) {
            // Compilers differ on when `, ## __VA_ARGS__` drops its comma.
            if (words.empty()) is_exact_ = false;
        } else if (pastes && has_left_operand && !words.empty()) {
            words.front() = pasted(result.back(), words.front());
            result.pop_back();
        }
        has_left_operand = !words.empty() || (pastes && has_left_operand);
        for (const Word& word : words) spend(1 + word.text.size() / steps_in_a_word);
        std::ranges::copy(words, std::back_inserter(result));
    }
    return result;
}

Expander::Words Expander::expand_pending(Input& input, std::size_t nesting) {
    Words output;
    for (auto word = take(input); word && !has_given_up(); word = take(input)) {
        const Macro* const macro = word->is_final ? nullptr : lookup_(word->text);
        if (macro == nullptr || (macro->function_like && !opens_arguments(input))) {
            output.push_back(*word);
            continue;
        }
        Words replacement = substitute(
            *macro, macro->function_like ? take_arguments(*macro, input) : std::vector<Words>(),
            nesting);
        if (!replacement.empty()) replacement.front().follows_blank = word->follows_blank;
        active_.insert(word->text);
        input.pending.push_back({.text = word->text, .ends_macro = true});
        input.pending.insert(input.pending.end(), replacement.rbegin(), replacement.rend());
    }
    return output;
}

}  // namespace yoke::detail
