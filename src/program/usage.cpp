#include "program/usage.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "program/outline.hpp"
#include "program/program_state.hpp"

namespace yoke::detail {
namespace {

using Tokens = std::span<const Token>;

/// A program cut into what counts only once its name is reached, and what always counts.
struct Chunks {
    std::multimap<std::string_view, Tokens> named;
    std::vector<Tokens> roots;
    std::set<std::string_view> defined_functions;
    std::set<std::string_view> defined_kernels;
};

/// The index of the name, if code[begin, last] is surely a function's prototype or definition.
std::optional<std::size_t> function_name(const Outline& outline, std::size_t begin,
                                         std::size_t last) {
    const std::size_t header_end = outline.partners[last];
    for (std::size_t index = outline.skip_attributes(begin); index < header_end;
         index = outline.skip_attributes(outline.after(index))) {
        const std::string_view word = outline.word(index);
        if (word == "=" || word == "typedef") break;
        if (outline.code[index].is_identifier() && outline.word(index + 1) == "(" &&
            outline.skip_attributes(outline.after(index + 1)) == header_end &&
            !outline.macros.contains(word)) {
            return index;
        }
    }
    return std::nullopt;
}

/// Whether the token is the `kernel` qualifier, or a macro that holds it.
bool marks_a_kernel(const Outline& outline, const Token& token) {
    const auto is_qualifier = [](const Token& t) {
        return t.text == "kernel" || t.text == "__kernel";
    };
    const auto macro = outline.macros.find(token.text);
    if (macro == outline.macros.end()) return is_qualifier(token);
    return std::ranges::any_of(macro->second, [&](const Macro& definition) {
        return std::ranges::any_of(definition.body, is_qualifier);
    });
}

void add_declaration(Chunks& chunks, const Outline& outline, std::size_t begin, std::size_t last) {
    const Tokens tokens = Tokens(outline.code).subspan(begin, last + 1 - begin);
    const std::optional<std::size_t> name = function_name(outline, begin, last);
    if (!name) {
        chunks.roots.push_back(tokens);
        return;
    }
    // A macro before the name may hold whole definitions, and a branch may belong to another one.
    const Tokens prefix = tokens.first(*name - begin);
    if (std::ranges::any_of(prefix, [&](const Token& token) {
            return is_marker(token.text) || outline.macros.contains(token.text);
        })) {
        chunks.roots.push_back(prefix);
    }
    chunks.named.emplace(outline.word(*name), tokens);
    if (outline.word(last) != "}") return;
    chunks.defined_functions.insert(outline.word(*name));
    if (std::ranges::any_of(prefix,
                            [&](const Token& token) { return marks_a_kernel(outline, token); })) {
        chunks.defined_kernels.insert(outline.word(*name));
    }
}

Chunks cut_into_chunks(const Outline& outline) {
    Chunks chunks;
    chunks.roots.emplace_back(outline.pragmas);
    for (const auto& [name, definitions] : outline.macros) {
        for (const Macro& macro : definitions) chunks.named.emplace(name, macro.body);
    }
    if (!outline.balanced) return chunks;

    std::size_t begin = 0;
    for (std::size_t index = 0; index < outline.code.size(); index = outline.after(index)) {
        const std::string_view word = outline.word(index);
        if (index == begin && is_marker(word)) {
            ++begin;
        } else if (word == ";" || word == "{") {
            add_declaration(chunks, outline, begin, outline.partners[index]);
            begin = outline.after(index);
        }
    }
    chunks.roots.push_back(Tokens(outline.code).subspan(begin));
    return chunks;
}

/// The words that a kernel can reach, and the names that pasting could make of them.
class Reach {
public:
    Reach(const Outline& outline, const Chunks& chunks, std::string_view kernel) : chunks_(chunks) {
        pending_ = chunks_.roots;
        if (!chunks_.defined_functions.contains(kernel)) pending_.emplace_back(outline.code);
        add(kernel);
        while (!pending_.empty()) {
            read_pending();
            if (pastes_) add_pasted_names();
        }
    }

    [[nodiscard]] bool has(std::string_view name) const {
        return words_.contains(name) || (pastes_ && can_paste(name, false));
    }

    /// As has(), unless the program has a function of its own by that name.
    [[nodiscard]] bool has_built_in(std::string_view name) const {
        return has(name) && !chunks_.defined_functions.contains(name);
    }

    [[nodiscard]] bool has_prefix(std::string_view prefix) const {
        return has_word_from(prefix) || (pastes_ && can_paste(prefix, true));
    }

    [[nodiscard]] bool has_any(std::initializer_list<std::string_view> names) const {
        return std::ranges::any_of(names, [&](auto name) { return has(name); });
    }

    [[nodiscard]] bool has_any_prefix(std::initializer_list<std::string_view> prefixes) const {
        return std::ranges::any_of(prefixes, [&](auto prefix) { return has_prefix(prefix); });
    }

private:
    void add(std::string_view word) {
        if (!words_.insert(word).second) return;
        const auto [first, last] = chunks_.named.equal_range(word);
        for (auto chunk = first; chunk != last; ++chunk) pending_.push_back(chunk->second);
    }

    void read_pending() {
        while (!pending_.empty()) {
            const Tokens tokens = pending_.back();
            pending_.pop_back();
            for (const Token& token : tokens) {
                if (token.is_identifier() || token.kind == Token::Kind::number) add(token.text);
                if (token.text == "##") pastes_ = true;
            }
        }
    }

    void add_pasted_names() {
        if (words_.contains("__LINE__") || words_.contains("__COUNTER__")) {
            for (const char* digit : {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}) add(digit);
        }
        for (const auto& [name, tokens] : chunks_.named) {
            if (has(name)) add(name);
        }
    }

    [[nodiscard]] bool has_word_from(std::string_view prefix) const {
        const auto word = words_.lower_bound(prefix);
        return word != words_.end() && word->starts_with(prefix);
    }

    /// Whether a row of reached words spells `name` or, if `open_ended`, something that starts so.
    [[nodiscard]] bool can_paste(std::string_view name, bool open_ended) const {
        // Past this the answer is "may", since the work grows faster than the length.
        constexpr std::size_t max_pasted_bytes = 256;
        if (name.size() > max_pasted_bytes) return true;
        std::vector<bool> spelt(name.size() + 1);
        spelt[0] = true;
        for (std::size_t begin = 0; begin < name.size(); ++begin) {
            if (!spelt[begin]) continue;
            for (std::size_t end = begin + 1; end <= name.size(); ++end) {
                const std::string_view piece = name.substr(begin, end - begin);
                if (!has_word_from(piece)) break;
                if (words_.contains(piece) || (open_ended && end == name.size())) spelt[end] = true;
            }
        }
        return spelt.back();
    }

    const Chunks& chunks_;
    std::vector<Tokens> pending_;
    std::set<std::string_view> words_;
    bool pastes_ = false;
};

bool uses_groups(const Reach& reach) {
    return reach.has_any({"get_local_id",
                          "get_local_size",
                          "get_local_linear_id",
                          "get_enqueued_local_size",
                          "get_group_id",
                          "get_num_groups",
                          "barrier",
                          "local",
                          "__local",
                          "to_local",
                          "wait_group_events",
                          "reqd_work_group_size",
                          "get_max_sub_group_size",
                          "get_num_sub_groups",
                          "get_enqueued_num_sub_groups",
                          "CLK_LOCAL_MEM_FENCE",
                          "memory_scope_work_group",
                          "memory_scope_sub_group",
                          "asm",
                          "__asm",
                          "__asm__"}) ||
           reach.has_any_prefix({"async_work_group_", "work_group_", "sub_group_", "get_sub_group_",
                                 "intel_sub_group_", "intel_work_group_", "__builtin_amdgcn_",
                                 "__nvvm_"});
}

/// The size of `long16`, the largest built-in type.
constexpr std::size_t max_alignment = 128;

using SizedType = std::pair<std::string_view, std::size_t>;

/// Each also comes as vectors.
constexpr auto element_types = std::to_array<SizedType>({{"char", 1},
                                                         {"uchar", 1},
                                                         {"short", 2},
                                                         {"ushort", 2},
                                                         {"half", 2},
                                                         {"int", 4},
                                                         {"uint", 4},
                                                         {"float", 4},
                                                         {"long", 8},
                                                         {"ulong", 8},
                                                         {"double", 8}});

constexpr auto other_types = std::to_array<SizedType>({{"signed", 4},
                                                       {"unsigned", 4},
                                                       {"enum", 4},
                                                       {"size_t", 8},
                                                       {"ptrdiff_t", 8},
                                                       {"intptr_t", 8},
                                                       {"uintptr_t", 8},
                                                       {"atomic_int", 4},
                                                       {"atomic_uint", 4},
                                                       {"atomic_float", 4},
                                                       {"atomic_flag", 4},
                                                       {"atomic_half", 2},
                                                       {"atomic_long", 8},
                                                       {"atomic_ulong", 8},
                                                       {"atomic_double", 8},
                                                       {"atomic_size_t", 8},
                                                       {"atomic_ptrdiff_t", 8},
                                                       {"atomic_intptr_t", 8},
                                                       {"atomic_uintptr_t", 8}});

/// A vector type's suffix, and the elements that it has room for.
constexpr auto vector_widths =
    std::to_array<SizedType>({{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}});

std::size_t alignment_of(const Reach& reach) {
    // Each of these can make a type, or a promise, that the names do not show.
    if (reach.has_any({"aligned", "__aligned__", "vector_size", "__vector_size__",
                       "ext_vector_type", "__ext_vector_type__", "align_value", "__align_value__",
                       "_Alignas", "__builtin_assume_aligned", "typeof", "__typeof",
                       "__typeof__"})) {
        return max_alignment;
    }
    std::size_t alignment = 1;
    for (const auto& [name, size] : other_types) {
        if (reach.has(name)) alignment = std::max(alignment, size);
    }
    for (const auto& [suffix, width] : vector_widths) {
        for (const auto& [name, size] : element_types) {
            if (reach.has(fmt::format("{}{}", name, suffix))) {
                alignment = std::max(alignment, size * width);
            }
        }
        if (reach.has_any_prefix(
                {fmt::format("vloada_half{}", suffix), fmt::format("vstorea_half{}", suffix)})) {
            alignment = std::max(alignment, 2 * width);
        }
    }
    return alignment;
}

bool enqueues(const Outline& outline, const Chunks& chunks, std::string_view kernel) {
    return Reach(outline, chunks, kernel).has_built_in("enqueue_kernel");
}

}  // namespace

Usage find_usage(std::string_view text, std::string_view kernel) {
    const Outline outline(text);
    const Chunks chunks = cut_into_chunks(outline);
    const Reach reach(outline, chunks, kernel);
    return {
        .global_size = reach.has_any({"get_global_size", "get_num_groups", "get_global_linear_id"}),
        .global_offset =
            reach.has_any({"get_global_offset", "get_group_id", "get_global_linear_id"}),
        .groups = uses_groups(reach),
        .program_state = may_hold_state(outline),
        .assembly = reach.has_any({"asm", "__asm", "__asm__"}),
        .alignment = alignment_of(reach),
    };
}

bool may_enqueue(std::string_view text, std::string_view kernel) {
    const Outline outline(text);
    return enqueues(outline, cut_into_chunks(outline), kernel);
}

std::vector<std::string> kernels_that_may_enqueue(std::string_view text) {
    const Outline outline(text);
    const Chunks chunks = cut_into_chunks(outline);
    std::vector<std::string> names;
    for (const std::string_view kernel : chunks.defined_kernels) {
        if (enqueues(outline, chunks, kernel)) names.emplace_back(kernel);
    }
    return names;
}

}  // namespace yoke::detail
