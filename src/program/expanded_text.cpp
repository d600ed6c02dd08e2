#include "program/expanded_text.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "program/expander.hpp"
#include "program/signature.hpp"
#include "program/text_edit.hpp"

namespace yoke::detail {
namespace {

/// Reads a text once, from its start, and collects the edits.
class CallReplacer {
public:
    CallReplacer(std::string_view text, const std::vector<Line>& lines)
        : text_(text), has_pragma_operator_(text.find("_Pragma") != std::string_view::npos) {
        for (const Line& line : lines) {
            if (line.is_directive()) {
                directives_.push_back(&line);
                code_.emplace_back();
            } else {
                std::ranges::move(whole_tokens(line.tokens), std::back_inserter(code_));
            }
        }
    }

    std::optional<std::vector<TextEdit>> find_edits() && {
        Expander expander([this](std::string_view name) { return macro(name); });
        std::string previous;  // The last word that a compiler would have given.
        for (std::span<const Token> code = code_; !code.empty();) {
            if (!is_call(code.front().text, word_at(code, 1))) {
                previous = code.front().text;
                pass(code.front());
                code = code.subspan(1);
                continue;
            }
            const std::optional<Expander::Call> call = expander.expand_call(code);
            if (!call) return std::nullopt;
            const bool is_safe = may_replace(previous, *call, code);
            if (!call->words.empty()) previous = call->words.back();
            if (is_safe) {
                replace(code.first(call->length), call->words);
            } else {
                for (const Token& token : code.first(call->length)) pass(token);
            }
            code = code.subspan(call->length);
        }
        drop_unused_definitions();
        return std::move(edits_);
    }

private:
    static std::string_view word_at(std::span<const Token> code, std::size_t at) {
        return at < code.size() ? std::string_view(code[at].text) : std::string_view();
    }

    [[nodiscard]] const Macro* macro(std::string_view name) const {
        const auto found = macros_.find(name);
        return found != macros_.end() ? &found->second : nullptr;
    }

    [[nodiscard]] bool is_call(std::string_view word, std::string_view next) const {
        const Macro* const found = macro(word);
        return found != nullptr && (!found->function_like || next == "(");
    }

    /// A compiler reads the replacement afresh, so that must make no call.
    [[nodiscard]] bool may_replace(std::string_view previous, const Expander::Call& call,
                                   std::span<const Token> code) const {
        const std::vector<std::string_view>& words = call.words;
        if (!call.is_exact || is_call(previous, words.empty() ? "(" : words.front())) return false;
        for (std::size_t at = 0; at < words.size(); ++at) {
            const auto next = at + 1 < words.size() ? words[at + 1] : word_at(code, call.length);
            if (is_call(words[at], next) || words[at] == "#") return false;
        }
        const std::size_t begin = code.front().begin;
        return std::ranges::count(words, "__LINE__") == 0 ||
               text_.substr(begin, code[call.length - 1].end - begin).find('\n') ==
                   std::string_view::npos;
    }

    void replace(std::span<const Token> call, const std::vector<std::string_view>& words) {
        std::string text = " ";
        for (const std::string_view word : words) {
            note_use(word);
            text.append(word).append(" ");
        }
        edits_.push_back({call.front().begin, call.back().end, std::move(text)});
    }

    /// For a token that stays.
    void pass(const Token& token) {
        if (!token.text.empty()) {
            note_use(token.text);
            return;
        }
        const Line& line = *directives_[directives_read_++];
        if (line.directive() == "define") {
            macros_[line.word(2)] = expandable_macro(line);
            definitions_.emplace(line.word(2), &line);
        } else if (line.directive() == "undef") {
            macros_.erase(line.word(2));
        } else {
            for (const Token& operand : line.tokens) note_use(operand.text);
        }
    }

    /// The names in a word. A pragma expands those in its string.
    [[nodiscard]] std::vector<std::string> names_in(std::string_view word) const {
        if (!has_pragma_operator_ || !word.starts_with('"')) return {std::string(word)};
        std::vector<std::string> names;
        for (Line& line : lex(word.substr(1))) {
            for (Token& token : line.tokens) names.push_back(std::move(token.text));
        }
        return names;
    }

    void note_use(std::string_view word) {
        for (std::string& name : names_in(word)) {
            if (macros_.contains(name)) used_.insert(std::move(name));
        }
    }

    void drop_unused_definitions() {
        for (std::vector<std::string> pending(used_.begin(), used_.end()); !pending.empty();) {
            const auto [first, last] = definitions_.equal_range(pending.back());
            pending.pop_back();
            for (auto definition = first; definition != last; ++definition) {
                for (const Token& token : definition->second->tokens) {
                    if (token.text == "##") return;
                    for (const std::string& name : names_in(token.text)) {
                        if (used_.insert(name).second) pending.push_back(name);
                    }
                }
            }
        }
        for (const auto& [name, line] : definitions_) {
            const bool drivers_may_use = built_in_type(std::string(name)).size > 0 ||
                                         (may_be_predefined(name) && !name.starts_with('_'));
            if (!used_.contains(name) && !drivers_may_use)
                edits_.push_back({line->begin, line->end, ""});
        }
    }

    std::string_view text_;
    bool has_pragma_operator_;
    std::vector<Token> code_;  ///< With an empty token for each directive.
    std::vector<const Line*> directives_;
    std::size_t directives_read_ = 0;
    std::map<std::string_view, Macro> macros_;  ///< Those that are defined now.
    std::multimap<std::string_view, const Line*> definitions_;
    std::set<std::string, std::less<>> used_;  ///< Macros that the result still names.
    std::vector<TextEdit> edits_;
};

}  // namespace

std::string expand_macros(std::string_view text) {
    const std::vector<Line> lines = lex(text);
    const auto defines = [](const Line& line) { return line.directive() == "define"; };
    if (std::ranges::none_of(lines, defines) ||
        std::ranges::any_of(lines, &Line::opens_conditional) ||
        text.find("push_macro") != std::string_view::npos)
        return std::string(text);
    std::optional<std::vector<TextEdit>> edits = CallReplacer(text, lines).find_edits();
    return edits ? apply_edits(text, std::move(*edits)) : std::string(text);
}

}  // namespace yoke::detail
