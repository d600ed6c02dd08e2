#include "fl/language/condition.hpp"

#include <utility>

#include <fmt/core.h>

#include "fl/language/diagnostics.hpp"
#include "fl/language/limits.hpp"
#include "fl/language/words.hpp"

namespace yoke::fl::detail {
namespace {

class Condition {
public:
    Condition(std::string_view text, const Symbols& symbols)
        : rest_(skip_blanks(text)), symbols_(symbols) {}

    Verdict evaluate() {
        const bool holds = chain(0);
        if (!rest_.empty()) expected("'&&' or '||'");
        return error_.empty() ? Verdict{holds} : Verdict{false, error_, rest_};
    }

private:
    /// Nothing is taken after an error, so the rest stays where that was.
    bool take(std::string_view token) {
        if (!error_.empty() || !rest_.starts_with(token)) return false;
        rest_ = skip_blanks(rest_.substr(token.size()));
        return true;
    }

    void expected(std::string_view what) {
        if (!error_.empty()) return;
        error_ = fmt::format("the condition needs {} {}", what,
                             rest_.empty() ? "at its end" : "before " + cited(rest_));
    }

    bool chain(std::size_t depth) {
        bool holds = term(depth);
        while (true) {
            if (take("&&")) {
                holds = term(depth) && holds;
            } else if (take("||")) {
                holds = term(depth) || holds;
            } else {
                return holds;
            }
        }
    }

    bool term(std::size_t depth) {
        bool is_negated = false;
        while (take("!")) is_negated = !is_negated;
        return (take("(") ? group(depth + 1) : symbol()) != is_negated;
    }

    bool group(std::size_t depth) {
        if (depth > limits::parenthesis_depth) {
            error_ = fmt::format("parentheses nest deeper than the limit of {} levels",
                                 limits::parenthesis_depth);
            return false;
        }
        const bool holds = chain(depth);
        if (!take(")")) expected("')'");
        return holds;
    }

    bool symbol() {
        const std::string_view name = rest_.substr(0, rest_.find_first_of(" \t\v\f!&|()"));
        if (name.empty()) expected("a symbol");
        return take(name) && symbols_.contains(name);
    }

    std::string_view rest_;
    const Symbols& symbols_;
    std::string error_;
};

}  // namespace

Verdict evaluate_condition(std::string_view text, const Symbols& symbols) {
    return Condition(text, symbols).evaluate();
}

}  // namespace yoke::fl::detail
