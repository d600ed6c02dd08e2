#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "program/outline.hpp"

namespace yoke::detail {

using Tokens = std::span<const Token>;

/// A program cut into what counts only once its name is reached, and what always counts. It refers
/// to the outline.
struct Chunks {
    std::multimap<std::string_view, Tokens> named;
    std::vector<Tokens> roots;
    std::set<std::string_view> declared_functions;  ///< The defined ones too.
    std::set<std::string_view> defined_functions;
    std::set<std::string_view> defined_kernels;
};

[[nodiscard]] Chunks cut_into_chunks(const Outline& outline);

/// The words that a kernel can reach, and the names that pasting could make of them. For a name
/// that is no function's, it is those of all the code.
class Reach {
public:
    Reach(const Outline& outline, const Chunks& chunks, std::string_view kernel);

    /// The runs of tokens that hold the words. They may overlap.
    [[nodiscard]] const std::vector<Tokens>& code() const { return code_; }

    [[nodiscard]] bool has(std::string_view name) const;
    /// As has(), unless the program has a function of its own by that name.
    [[nodiscard]] bool has_built_in(std::string_view name) const;
    [[nodiscard]] bool has_prefix(std::string_view prefix) const;
    [[nodiscard]] bool has_any(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] bool has_any_prefix(std::initializer_list<std::string_view> prefixes) const;

private:
    void add(std::string_view word);
    void add_pasted_names();
    [[nodiscard]] bool has_word_from(std::string_view prefix) const;
    [[nodiscard]] bool can_paste(std::string_view name, bool open_ended) const;

    const Chunks* chunks_;
    std::vector<Tokens> code_;
    std::set<std::string_view> words_;
    bool pastes_ = false;
};

}  // namespace yoke::detail
