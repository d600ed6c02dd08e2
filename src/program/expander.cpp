#include "program/expander.hpp"

#include <algorithm>
#include <iterator>

namespace yoke::detail {
namespace {

constexpr std::size_t max_expanded_words = std::size_t{1} << 22;
constexpr std::size_t max_argument_nesting = 256;

/// So many bytes of a long word, or parameters to look through, cost as much as a word.
constexpr std::size_t steps_in_a_word = 16;

}  // namespace

std::optional<Words> Expander::expand(std::span<const Token> code, std::size_t variant) {
    variant_ = variant;
    Words words;
    for (const Token& token : code) words.emplace_back(token.text);
    words = expand_words(words, 0);
    if (gave_up_) return std::nullopt;
    return words;
}

void Expander::push(Input& input, const Words& words) {
    for (std::size_t left = words.size(); left > 0; --left) input.push_back({words[left - 1]});
}

std::string_view Expander::take(Input& input) {
    while (!input.empty()) {
        const Pending next = input.back();
        input.pop_back();
        if (!next.ends_macro) return next.word;
        active_.erase(next.word);
    }
    return {};
}

void Expander::spend(std::size_t words) {
    spent_ += words;
    if (spent_ > max_expanded_words) gave_up_ = true;
}

const Macro* Expander::macro_called(std::string_view& name, const Input& input) {
    const auto found = macros_.find(name);
    if (found == macros_.end()) return nullptr;
    if (active_.contains(name)) name = found->first;
    if (name.data() == found->first.data()) return nullptr;
    const Macro& macro = found->second[std::min(variant_, found->second.size() - 1)];
    if (!macro.function_like) return &macro;
    const auto next = std::ranges::find(input.rbegin(), input.rend(), false, &Pending::ends_macro);
    spend((next - input.rbegin()) / steps_in_a_word);
    return next != input.rend() && next->word == "(" ? &macro : nullptr;
}

std::vector<Words> Expander::take_arguments(const Macro& macro, Input& input) {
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
    spend(arguments.size());
    return arguments;
}

Words Expander::substitute(const Macro& macro, const std::vector<Words>& arguments) {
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
        spend(1 + macro.parameters.size() / steps_in_a_word);
        for (const std::string_view word : words) spend(1 + word.size() / steps_in_a_word);
        std::ranges::copy(words, std::back_inserter(result));
    }
    return result;
}

Words Expander::expand_words(const Words& words, std::size_t nesting) {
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
        for (Words& argument : arguments) argument = expand_words(argument, nesting + 1);
        active_.insert(word);
        input.push_back({word, true});
        push(input, substitute(*macro, arguments));
    }
    return output;
}

}  // namespace yoke::detail
