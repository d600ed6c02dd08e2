#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "program/outline.hpp"

namespace yoke::detail {

using Tokens = std::span<const Token>;

/// A program's code and macros, cut into what counts only once its name is reached, and what always
/// counts. It refers to the outline.
struct Chunks {
    std::multimap<std::string_view, Tokens> named;
    std::vector<Tokens> roots;
    std::set<std::string_view> declared_functions;  ///< The defined ones too.
    std::set<std::string_view> defined_functions;
    std::set<std::string_view> defined_kernels;
};

[[nodiscard]] Chunks cut_into_chunks(const Outline& outline);

/// The words that some code can reach, and the names that pasting could make of them.
class Reach {
public:
    Reach(const Chunks& chunks, std::vector<Tokens> code);
    /// What `base` reaches, and the names too. It refers to `base`, and costs only what it adds.
    Reach(const Reach& base, std::span<const std::string_view> names);

    /// Null if it was made from code.
    [[nodiscard]] const Reach* base() const { return base_; }
    /// The runs of tokens that it adds to its base. They may overlap.
    [[nodiscard]] const std::vector<Tokens>& added_code() const { return code_; }
    [[nodiscard]] const std::set<std::string_view>& added_words() const { return words_; }
    /// Those of the words that name a function which the program defines.
    [[nodiscard]] const std::vector<std::string_view>& added_functions() const {
        return functions_;
    }

    [[nodiscard]] bool has(std::string_view name) const;
    /// As has(), unless the program has a function of its own by that name.
    [[nodiscard]] bool has_built_in(std::string_view name) const;
    [[nodiscard]] bool has_prefix(std::string_view prefix) const;
    [[nodiscard]] bool has_any(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] bool has_any_prefix(std::initializer_list<std::string_view> prefixes) const;

private:
    struct Spelling {
        bool is_possible = false;
        std::size_t bytes_read = 0;  ///< The answer depends on no more of the name.
    };

    void add(std::string_view word);
    void follow_code();
    void add_pasted_names();
    [[nodiscard]] bool has_word(std::string_view word) const;
    [[nodiscard]] bool has_word_from(std::string_view prefix) const;
    [[nodiscard]] Spelling spell(std::string_view name, bool open_ended) const;

    const Chunks* chunks_;
    const Reach* base_ = nullptr;
    std::vector<Tokens> code_;
    std::set<std::string_view> words_;
    std::vector<std::string_view> functions_;
    bool pastes_ = false;
};

/// Gives each kernel's Reach, and follows what they all reach only once.
class KernelReaches {
public:
    /// Each kernel reaches `common` too.
    KernelReaches(const Outline& outline, const Chunks& chunks, Tokens common);
    KernelReaches(const KernelReaches&) = delete;
    KernelReaches& operator=(const KernelReaches&) = delete;

    /// From the code that is not plainly a function's.
    [[nodiscard]] const Reach& roots() const { return roots_; }
    [[nodiscard]] const Reach& everything() const { return everything_; }
    /// For a name that is not plainly a function's, it is everything.
    [[nodiscard]] Reach of(std::string_view kernel) const;

private:
    const Chunks* chunks_;
    Reach roots_;
    Reach everything_;
};

}  // namespace yoke::detail
