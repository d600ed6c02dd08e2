#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <yoke/kernel.hpp>

#include "program/outline.hpp"

namespace yoke::detail {

/// Tells from a preprocessed program's words alone that a pointer to const keeps its const. It
/// knows the plain ways to read, and takes any other use for one that may write. It refers to the
/// outline.
class ConstScan {
public:
    explicit ConstScan(const Outline& outline);

    /// The parameter must point to const.
    [[nodiscard]] bool only_reads(std::string_view kernel, const Parameter& parameter);

private:
    /// The positions of a function's opening brackets.
    struct Definition {
        std::size_t parameters = 0;
        std::size_t body = 0;
    };

    [[nodiscard]] std::string_view word(std::size_t at) const;
    [[nodiscard]] bool pair_brackets();
    void find_definitions();

    [[nodiscard]] bool is_only_read(std::string_view name, std::size_t body);
    [[nodiscard]] bool is_read_at(std::size_t at, std::size_t body);
    [[nodiscard]] bool may_hide_a_use(std::string_view macro, std::string_view name) const;
    [[nodiscard]] bool may_take_address(std::size_t at) const;
    [[nodiscard]] bool goes_to_reader(std::size_t argument);
    /// The name that the words in [begin, end) give to a pointer to const, or nothing.
    [[nodiscard]] std::string_view const_pointer_in(std::size_t begin, std::size_t end) const;
    /// The name at a position, if a statement declares it there as a pointer to const.
    [[nodiscard]] std::string_view declared_at(std::size_t at) const;

    const Outline* outline_;
    std::vector<std::string_view> words_;  ///< Empty if the program cannot be followed.
    std::vector<std::size_t> closers_;     ///< By word: its closing bracket, or else itself.
    std::vector<std::size_t> openers_;     ///< By word: the bracket that it is within.
    std::multimap<std::string_view, Definition> definitions_;
    bool has_array_types_ = false;  ///< An element, or its member, may then decay to a pointer.
    std::set<std::pair<std::string_view, std::size_t>> followed_;  ///< Names, with their bodies.
};

}  // namespace yoke::detail
