#include "program/rewrite.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "device/backend.hpp"
#include "program/functions.hpp"
#include "program/outline.hpp"

namespace yoke::detail {
namespace {

// OpenCL C 1.1 has no `static`. C++ for OpenCL defines no __OPENCL_C_VERSION__.
constexpr std::string_view helper_qualifiers =
    R"(#if __OPENCL_C_VERSION__ >= 120 || defined(__OPENCL_CPP_VERSION__)
#define YOKE_HELPER static inline __attribute__((unused))
#else
#define YOKE_HELPER inline __attribute__((always_inline))
#endif
)";

// The real get_global_offset is never read: PoCL miscompiles arithmetic on it. Subtracting the
// local id makes the quotient the same for a whole group, so it is not computed for each item.
constexpr std::string_view group_id =
    "d < 3 ? (get_global_id(d) - get_local_id(d) - get_global_offset(d)) / get_local_size(d) : 0";

constexpr std::string_view num_groups = "d < 3 ? get_global_size(d) / get_local_size(d) : 1";

constexpr std::string_view linear_id =
    "((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + "
    "(get_global_id(1) - get_global_offset(1))) * get_global_size(0) + "
    "(get_global_id(0) - get_global_offset(0))";

/// Text after which `name` means a function that returns `value`.
std::string replace_built_in(std::string_view name, std::string_view parameter,
                             std::string_view value, std::string_view type = "size_t") {
    return fmt::format(
        "YOKE_HELPER {3} {4}{0}({1}) {{ return {2}; }}\n#undef {0}\n#define {0} {4}{0}\n", name,
        parameter, value, type, replacement_prefix);
}

std::string by_dimension(const Range::Sizes& values, int otherwise) {
    return fmt::format("(size_t)(d == 0 ? {}UL : d == 1 ? {}UL : d == 2 ? {}UL : {}UL)", values[0],
                       values[1], values[2], otherwise);
}

constexpr std::string_view first_index_prefix = "yoke_first_";

/// Replaces the bytes [begin, end).
struct Edit {
    std::size_t begin;
    std::size_t end;
    std::string text;
};

std::string apply_edits(std::string_view text, std::vector<Edit> edits) {
    std::ranges::stable_sort(edits, {}, &Edit::begin);
    std::string result;
    std::size_t copied = 0;
    for (const Edit& edit : edits) {
        result += text.substr(copied, edit.begin - copied);
        result += edit.text;
        result.append(std::ranges::count(text.substr(edit.begin, edit.end - edit.begin), '\n'),
                      '\n');
        copied = edit.end;
    }
    result += text.substr(copied);
    return result;
}

bool is_harmless_qualifier(std::string_view word) {
    return word == "restrict" || word == "__restrict" || word == "__restrict__" ||
           word == "volatile" || word == "private" || word == "__private";
}

/// Collects the edits that rebase one kernel. Each step says whether it is sure of its work.
class Rebaser {
public:
    Rebaser(const Outline& outline, std::string_view kernel, std::span<const std::string> pointers)
        : outline_(outline), kernel_(kernel), pointers_(pointers) {
        for (std::size_t index = 0; index < pointers.size(); ++index) {
            parameters_ += fmt::format(", long {}{}", first_index_prefix, index);
            statements_ += fmt::format(" {} -= {}{};", pointers[index], first_index_prefix, index);
        }
    }

    std::optional<std::vector<Edit>> find_edits() {
        if (!outline_.balanced || !names_are_plain()) return std::nullopt;
        std::size_t index = 0;
        while (index < outline_.code.size()) {
            if (outline_.word(index) == kernel_) {
                const std::optional<std::size_t> next = edit_declaration(index);
                if (!next) return std::nullopt;
                index = *next;
            } else {
                if (mentions(index, outline_.after(index), kernel_)) return std::nullopt;
                index = outline_.after(index);
            }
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
        const std::set<std::string_view> pointers(pointers_.begin(), pointers_.end());
        for (const auto& [name, definitions] : outline_.macros) {
            if (name == kernel_ || name == "long" || pointers.contains(name)) return false;
            for (const Macro& macro : definitions) {
                if (std::ranges::count(macro.body, kernel_, &Token::text) > 0) return false;
            }
        }
        return pointers.size() == pointers_.size();
    }

    /// Gives the index after the prototype or definition. The kernel's name is harmless within
    /// that, where it can only be a variable's: OpenCL C has no recursion.
    std::optional<std::size_t> edit_declaration(std::size_t name) {
        const std::size_t open = name + 1;
        if (outline_.word(open) != "(") return std::nullopt;
        const std::size_t close = outline_.partners[open];
        const std::size_t body = outline_.skip_attributes(close + 1);
        insert(outline_.code[close].begin, parameters_);
        if (outline_.word(body) == ";") return body;
        if (outline_.word(body) != "{" || starts_with_float_pragma(body)) return std::nullopt;
        for (const std::string& pointer : pointers_) {
            if (!make_assignable(open, pointer)) return std::nullopt;
        }
        insert(outline_.code[body].end, statements_);
        found_definition_ = true;
        return outline_.after(body);
    }

    /// Such a pragma must come before every statement of its block.
    [[nodiscard]] bool starts_with_float_pragma(std::size_t body) const {
        std::size_t first = body + 1;
        while (is_marker(outline_.word(first))) ++first;
        return std::ranges::any_of(outline_.pragmas, [&](const Token& token) {
            return token.begin > outline_.code[body].begin &&
                   token.begin < outline_.code[first].begin &&
                   (token.text == "FP_CONTRACT" || token.text == "STDC" || token.text == "fp" ||
                    token.text == "float_control");
        });
    }

    /// Conditionals in the parameter list may declare a pointer more than once.
    bool make_assignable(std::size_t open, std::string_view pointer) {
        bool found = false;
        std::size_t parameter = open + 1;
        for (std::size_t index = parameter; index < outline_.partners[open];
             index = outline_.after(index)) {
            if (outline_.word(index) == ",") parameter = index + 1;
            if (outline_.word(index) != pointer) continue;
            const bool is_array = outline_.word(index + 1) == "[";
            if (mentions(parameter, index, "void")) return false;
            if (!(is_array ? drop_array_const(index + 1) : drop_pointer_const(index))) return false;
            found = true;
        }
        return found;
    }

    /// For `T* const name`. With no star in sight, a typedef or a macro may hide a const.
    bool drop_pointer_const(std::size_t name) {
        for (std::size_t index = name - 1; outline_.word(index) != "*"; --index) {
            const std::string_view word = outline_.word(index);
            if (word == "const") {
                erase(index);
            } else if (word == ")" && is_attribute(outline_.word(outline_.partners[index] - 1))) {
                index = outline_.partners[index] - 1;
            } else if (!is_harmless_qualifier(word) && !is_qualifier_macro(word)) {
                return false;
            }
        }
        return true;
    }

    /// For `T name[const]`. An array of arrays steps by rows, and `static` promises valid elements.
    bool drop_array_const(std::size_t open) {
        const std::size_t end = outline_.after(open);
        if (outline_.word(end) == "[" || mentions(open, end, "static")) return false;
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

    const Outline& outline_;
    std::string_view kernel_;
    std::span<const std::string> pointers_;
    std::string parameters_;
    std::string statements_;
    std::vector<Edit> edits_;
    bool found_definition_ = false;
};

}  // namespace

std::string id_prelude(const Range::Sizes* sizes, const Range::Sizes& offsets) {
    // The order matters: each replacement is written in terms of those before it.
    std::string text(helper_qualifiers);
    text += replace_built_in("get_global_offset", "uint d", by_dimension(offsets, 0));
    text += replace_built_in("get_group_id", "uint d", group_id);
    if (sizes != nullptr) {
        text += replace_built_in("get_global_size", "uint d", by_dimension(*sizes, 1));
        text += replace_built_in("get_num_groups", "uint d", num_groups);
        // Before 2.0 there is no such built-in, and a program may have its own.
        text += "#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)\n";
        text += replace_built_in("get_global_linear_id", "void", linear_id);
        text += "#endif\n";
    }
    return text + "#undef YOKE_HELPER\n";
}

std::string large_offset_prelude(const LargeOffsets& ids) {
    const std::string id = fmt::format(
        "d < {0} ? get_global_id(d) + (((get_global_id(2) >> (d * {1})) & {2}UL) << {3}) : 0",
        ids.dimensions, ids.high_bits(), (std::uint64_t{1} << ids.high_bits()) - 1, ids.low_bits);
    return std::string(helper_qualifiers) + replace_built_in("get_global_id", "uint d", id) +
           replace_built_in("get_work_dim", "void", std::to_string(ids.dimensions), "uint") +
           "#undef YOKE_HELPER\n";
}

std::string with_filler_parameters(std::string_view text) {
    const Outline outline(text);
    std::set<std::string_view> kernels;
    for (const Function& function : functions_in(outline.code)) {
        if (function.is_kernel()) kernels.insert(function.name);
    }
    std::vector<Edit> edits;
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

std::optional<std::string> rebase_pointers(std::string_view text, std::string_view kernel,
                                           std::span<const std::string> pointers) {
    if (text.find(first_index_prefix) != std::string_view::npos) return std::nullopt;
    const Outline outline(text);
    std::optional<std::vector<Edit>> edits = Rebaser(outline, kernel, pointers).find_edits();
    if (!edits) return std::nullopt;
    return apply_edits(text, std::move(*edits));
}

}  // namespace yoke::detail
