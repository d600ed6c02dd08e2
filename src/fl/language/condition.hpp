#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace yoke::fl::detail {

using Symbols = std::set<std::string, std::less<>>;

struct Verdict {
    bool holds = false;
    std::string error{};    ///< Why it is no condition, or empty.
    std::string_view at{};  ///< With an error, the text from there on.
};

/// The condition of an `if`. `&&` and `||` have equal precedence, and go from left to right.
[[nodiscard]] Verdict evaluate_condition(std::string_view text, const Symbols& symbols);

}  // namespace yoke::fl::detail
