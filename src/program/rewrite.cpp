#include "program/rewrite.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "device/backend.hpp"
#include "program/functions.hpp"
#include "program/text_edit.hpp"

namespace yoke::detail {
namespace {

constexpr std::string_view first_byte_prefix = "yoke_first_";

bool is_harmless_qualifier(std::string_view word) {
    return word == "restrict" || word == "__restrict" || word == "__restrict__" ||
           word == "volatile" || word == "private" || word == "__private";
}

/// Collects the edits that rebase one kernel. Each step says whether it is sure of its work.
class Rebaser {
public:
    Rebaser(const ParsedText& text, std::string_view kernel,
            std::span<const PointerParameter> pointers)
        : text_(text), outline_(text.outline), kernel_(kernel), pointers_(pointers) {
        for (std::size_t index = 0; index < pointers.size(); ++index) {
            parameters_ += fmt::format(", long {}{}", first_byte_prefix, index);
            zeros_ += ", 0";
        }
    }

    std::optional<std::vector<TextEdit>> find_edits() {
        if (!outline_.balanced || !names_are_plain()) return std::nullopt;
        std::size_t edited_to = 0;
        for (const Occurrence& name : text_.occurrences(kernel_)) {
            if (name.index < edited_to) continue;
            const bool has_list = outline_.word(name.index + 1) == "(";
            if (!name.is_top_level || !has_list) {
                // A macro could make a call of it.
                if (text_.uses_macros()) return std::nullopt;
                if (has_list) edit_call(name.index);
                continue;
            }
            const std::optional<std::size_t> end = edit_declaration(name.index);
            if (!end) return std::nullopt;
            edited_to = *end;
        }
        if (!found_definition_) return std::nullopt;
        return edits_;
    }

private:
    [[nodiscard]] bool mentions(std::size_t begin, std::size_t end, std::string_view word) const {
        const auto tokens = std::span(outline_.code).subspan(begin, end - begin);
        return std::ranges::find(tokens, word, &Token::text) != tokens.end();
    }

    /// Whether the pointers are distinct, and no macro can change or call what the edits name.
    [[nodiscard]] bool names_are_plain() const {
        std::set<std::string_view> pointers;
        for (const PointerParameter& pointer : pointers_) pointers.insert(pointer.name);
        const auto is_macro = [&](std::string_view name) { return outline_.macros.contains(name); };
        return pointers.size() == pointers_.size() && std::ranges::none_of(pointers, is_macro) &&
               !is_macro(kernel_) && !is_macro("long") && !is_macro("char") &&
               !(text_.uses_macros() && text_.is_in_a_macro(kernel_)) &&
               !text_.has_name_from(first_byte_prefix);
    }

    /// Gives the index after the prototype or definition. The kernel's name is harmless within
    /// that, where it can only be a variable's: OpenCL C has no recursion.
    std::optional<std::size_t> edit_declaration(std::size_t name) {
        const std::size_t open = name + 1;
        const std::size_t close = outline_.partners[open];
        const std::size_t body = outline_.skip_attributes(close + 1);
        insert(outline_.code[close].begin, parameters_);
        if (outline_.word(body) == ";") return body;
        if (outline_.word(body) != "{") return std::nullopt;
        std::string statements;
        for (std::size_t index = 0; index < pointers_.size(); ++index) {
            const std::optional<std::string> statement = rebasing_of(open, index);
            if (!statement) return std::nullopt;
            statements += *statement;
        }
        if (starts_with_float_pragma(body)) {
            statements += " {";
            insert(outline_.code[outline_.partners[body]].begin, "}");
        }
        insert(outline_.code[body].end, statements);
        found_definition_ = true;
        return outline_.after(body);
    }

    /// Another kernel's call passes pointers that need no change.
    void edit_call(std::size_t name) {
        const bool is_member = outline_.word(name - 1) == "." ||
                               (outline_.word(name - 1) == ">" && outline_.word(name - 2) == "-");
        if (!is_member) insert(outline_.code[outline_.partners[name + 1]].begin, zeros_);
    }

    /// Such a pragma must come before every statement of its block.
    [[nodiscard]] bool starts_with_float_pragma(std::size_t body) const {
        std::size_t first = body + 1;
        while (is_marker(outline_.word(first))) ++first;
        if (outline_.word(first) == "_Pragma") return true;
        const auto pragmas_from = [&](std::size_t index) {
            return std::ranges::lower_bound(outline_.pragmas, outline_.code[index].begin, {},
                                            &Token::begin);
        };
        return std::any_of(pragmas_from(body), pragmas_from(first), [](const Token& token) {
            return token.text == "FP_CONTRACT" || token.text == "STDC" || token.text == "fp" ||
                   token.text == "float_control";
        });
    }

    /// Makes a pointer assignable, and gives the statement that moves it. Conditionals in the
    /// parameter list may declare it more than once.
    std::optional<std::string> rebasing_of(std::size_t open, std::size_t number) {
        const auto& [pointer, is_constant] = pointers_[number];
        bool is_declared = false;
        std::size_t parameter = open + 1;
        for (std::size_t index = parameter; index < outline_.partners[open];
             index = outline_.after(index)) {
            if (outline_.word(index) == ",") parameter = index + 1;
            if (outline_.word(index) != pointer) continue;
            const bool is_array = outline_.word(index + 1) == "[";
            if (!(is_array ? drop_array_const(index + 1) : drop_pointer_const(parameter, index)))
                return std::nullopt;
            is_declared = true;
        }
        if (!is_declared) return std::nullopt;
        // It moves by bytes, since a buffer need not start on a whole struct.
        return fmt::format(" {0} = (__typeof__({0}))(({1} char*){0} - {2}{3});", pointer,
                           is_constant ? "__constant" : "__global", first_byte_prefix, number);
    }

    /// For `T* const name`, and for `const P name` where P is a pointer type.
    bool drop_pointer_const(std::size_t parameter, std::size_t name) {
        bool has_pointer_type = false;
        for (std::size_t index = name; index-- > parameter;) {
            const std::string_view word = outline_.word(index);
            if (word == "*") return true;
            if (word == "const") {
                erase(index);
            } else if (word == ")" && is_attribute(outline_.word(outline_.partners[index] - 1))) {
                index = outline_.partners[index] - 1;
            } else if (is_plain_pointer_type(word)) {
                has_pointer_type = true;
            } else if (!is_harmless_qualifier(word) && !is_qualifier_macro(word)) {
                return false;
            }
        }
        return has_pointer_type;
    }

    /// As in `typedef global T* name;`, where the pointer is not const.
    [[nodiscard]] bool is_plain_pointer_type(std::string_view name) const {
        bool found = false;
        for (const Occurrence& use : text_.occurrences(name)) {
            if (!use.is_top_level || outline_.word(use.index + 1) != ";") continue;
            std::size_t star = use.index - 1;
            while (is_harmless_qualifier(outline_.word(star))) --star;
            if (outline_.word(star) != "*") return false;
            found = true;
        }
        return found && !outline_.macros.contains(name);
    }

    /// For `T name[const]`. `static` would promise valid elements.
    bool drop_array_const(std::size_t open) {
        const std::size_t end = outline_.after(open);
        if (mentions(open, end, "static")) return false;
        for (std::size_t index = open + 1; index < end; index = outline_.after(index)) {
            if (outline_.word(index) == "const") erase(index);
        }
        return true;
    }

    /// Such as RESTRICT, defined as `restrict` or as nothing.
    [[nodiscard]] bool is_qualifier_macro(std::string_view word) const {
        const auto found = outline_.macros.find(word);
        return found != outline_.macros.end() &&
               std::ranges::all_of(found->second, [](const Macro& macro) {
                   return std::ranges::all_of(macro.body, is_harmless_qualifier, &Token::text);
               });
    }

    void insert(std::size_t offset, const std::string& text) {
        edits_.push_back({offset, offset, text});
    }

    void erase(std::size_t index) {
        edits_.push_back({outline_.code[index].begin, outline_.code[index].end, ""});
    }

    const ParsedText& text_;
    const Outline& outline_;
    std::string_view kernel_;
    std::span<const PointerParameter> pointers_;
    std::string parameters_;
    std::string zeros_;  ///< An argument for each of those.
    std::vector<TextEdit> edits_;
    bool found_definition_ = false;
};

}  // namespace

std::string with_filler_parameters(std::string_view text) {
    const Outline outline(text);
    std::set<std::string_view> kernels;
    for (const Function& function : functions_in(outline.code)) {
        if (function.is_kernel()) kernels.insert(function.name);
    }
    std::vector<TextEdit> edits;
    std::size_t depth = 0;
    for (std::size_t name = 0; name < outline.code.size(); ++name) {
        if (outline.word(name) == "{") ++depth;
        if (outline.word(name) == "}" && depth > 0) --depth;
        const std::size_t close = name + (outline.word(name + 2) == "void" ? 3 : 2);
        if (!kernels.contains(outline.word(name)) || outline.word(name + 1) != "(" ||
            outline.word(close) != ")")
            continue;
        edits.push_back({outline.code[name + 1].end, outline.code[close].begin,
                         depth == 0 ? fmt::format("int {}", filler_parameter) : "0"});
    }
    return apply_edits(text, std::move(edits));
}

bool can_rebase_pointers(const ParsedText& text, std::string_view kernel,
                         std::span<const PointerParameter> pointers) {
    return Rebaser(text, kernel, pointers).find_edits().has_value();
}

std::optional<std::string> rebase_pointers(const ParsedText& text, std::string_view kernel,
                                           std::span<const PointerParameter> pointers) {
    std::optional<std::vector<TextEdit>> edits = Rebaser(text, kernel, pointers).find_edits();
    if (!edits) return std::nullopt;
    return apply_edits(text.text, std::move(*edits));
}

}  // namespace yoke::detail
