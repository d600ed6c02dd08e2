#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "device/backend.hpp"
#include "program/lexer.hpp"

namespace yoke::detail {

/// A program's conditional directives. Drivers define different macros, and the analyser's compiler
/// others again, so each device is asked which branches it takes.
class Branches {
public:
    /// Those that are taken, by their order in the text.
    using Taken = std::set<std::size_t>;

    explicit Branches(std::string_view text);

    [[nodiscard]] bool has_conditionals() const;

    /// False if the conditions name only the program's own macros.
    [[nodiscard]] bool may_differ() const;

    /// False if the conditions depend on code or on line numbers, which a probe lacks.
    [[nodiscard]] bool can_probe() const;

    /// The program's directives alone, with a kernel in each branch.
    [[nodiscard]] std::string probe() const;
    [[nodiscard]] static Taken taken_by(const Module& probe);

    /// The text with blanks for its conditional directives, and for the branches that are not
    /// taken. All else keeps its offset and its line.
    [[nodiscard]] std::string resolved(const Taken& taken) const;

private:
    /// The names that the conditions lead to, each with whether the program defines it.
    [[nodiscard]] std::map<std::string_view, bool> tested_names() const;

    std::string_view text_;
    std::vector<Line> directives_;
};

}  // namespace yoke::detail
