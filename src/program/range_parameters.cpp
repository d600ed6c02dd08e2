#include "program/range_parameters.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "program/text_edit.hpp"

namespace yoke::detail {
namespace {

using Names = std::set<std::string_view>;

/// The functions that name one of the words, directly or through other functions and macros.
Names functions_leading_to(const Chunks& chunks, std::vector<std::string_view> pending) {
    std::map<std::string_view, Names> users;
    for (const auto& [name, tokens] : chunks.named) {
        for (const Token& token : tokens) {
            if (token.is_identifier()) users[token.text].insert(name);
        }
    }
    Names found;
    while (!pending.empty()) {
        const Names& own = users[pending.back()];
        pending.pop_back();
        for (const std::string_view user : own) {
            if (found.insert(user).second) pending.push_back(user);
        }
    }
    std::erase_if(found, [&](auto name) { return !chunks.defined_functions.contains(name); });
    return found;
}

/// Collects the edits that extend the parameter and argument lists of a kernel and some of its
/// callees, and that rename those callees.
class ListExtender {
public:
    ListExtender(std::string_view kernel, const Names& callees, const RangeParameters& parameters)
        : kernel_(kernel), callees_(callees), parameters_(parameters) {}

    /// Of the program's code, or of a macro's replacement. Brackets must pair up.
    void extend_lists_in(Tokens tokens, const Macro* macro = nullptr) {
        std::vector<std::size_t> open;
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            if (is_opener(tokens[at].text)) open.push_back(at);
            if (!is_closer(tokens[at].text)) continue;
            const std::size_t start = open.back();
            open.pop_back();
            if (start == 0 || tokens[start].text != "(") continue;
            const Token& name = tokens[start - 1];
            if (name.text != kernel_ && !callees_.contains(name.text)) continue;
            if (macro != nullptr && std::ranges::count(macro->parameters, name.text) > 0) continue;
            const bool is_declaration = macro == nullptr && open.empty();
            extend(name, tokens.subspan(start + 1, at - start - 1), tokens[at],
                   is_declaration ? parameters_.declarations : parameters_.names);
        }
    }

    [[nodiscard]] std::vector<TextEdit> edits() && { return std::move(edits_); }

private:
    void extend(const Token& name, Tokens list, const Token& close, const std::string& more) {
        if (name.text != kernel_)
            edits_.push_back(
                {name.begin, name.end, fmt::format("{}for_{}", range_name_prefix, name.text)});
        if (list.size() == 1 && list.front().text == "void") {
            edits_.push_back({list.front().begin, list.front().end, more});
        } else {
            edits_.push_back({close.begin, close.begin, list.empty() ? more : ", " + more});
        }
    }

    std::string_view kernel_;
    const Names& callees_;
    const RangeParameters& parameters_;
    std::vector<TextEdit> edits_;
};

}  // namespace

bool may_take_range_parameters(const ParsedText& text, std::string_view kernel) {
    return text.chunks.defined_functions.contains(kernel) &&
           !text.has_name_from(range_name_prefix) &&
           !text.reaches.roots().has_any({"get_global_size", "get_num_groups", "get_global_offset",
                                          "get_group_id", "get_global_linear_id"});
}

std::optional<std::string> add_range_parameters(const ParsedText& text, std::string_view kernel,
                                                const RangeParameters& parameters) {
    if (!may_take_range_parameters(text, kernel)) return std::nullopt;
    Names callees = functions_leading_to(text.chunks, parameters.built_ins);
    callees.erase(kernel);
    const auto is_callee = [&](const Token& name) { return callees.contains(name.text); };
    if (std::ranges::any_of(text.outline.tested_names, is_callee) ||
        (!callees.empty() && text.reaches.everything().has_any({"__func__", "__FUNCTION__"})))
        return std::nullopt;

    ListExtender extender(kernel, callees, parameters);
    extender.extend_lists_in(text.outline.code);
    for (const auto& [name, definitions] : text.outline.macros) {
        for (const Macro& macro : definitions) extender.extend_lists_in(macro.body, &macro);
    }
    // A call that a macro puts together keeps the old name, which might else mean another overload.
    std::string guards;
    for (const std::string_view helper : callees)
        guards +=
            fmt::format("#undef {0}\n#define {0}() {1}missed_call\n", helper, range_name_prefix);
    return guards + apply_edits(text.text, std::move(extender).edits());
}

}  // namespace yoke::detail
