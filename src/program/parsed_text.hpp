#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "program/outline.hpp"
#include "program/reach.hpp"

namespace yoke::detail {

/// One use of a name in an Outline's code.
struct Occurrence {
    std::size_t index = 0;
    bool is_top_level = false;  ///< Outside all brackets.
};

/// A program's text, read once, so that a question about one kernel costs only as much as that
/// kernel is long. It refers to the text.
class ParsedText {
public:
    explicit ParsedText(std::string_view source);
    ParsedText(const ParsedText&) = delete;
    ParsedText& operator=(const ParsedText&) = delete;

    /// In order.
    [[nodiscard]] std::span<const Occurrence> occurrences(std::string_view name) const;
    /// Whether some macro's replacement has the name.
    [[nodiscard]] bool is_in_a_macro(std::string_view name) const;
    /// Whether the code names a macro, so that it may not be what a compiler reads.
    [[nodiscard]] bool uses_macros() const { return uses_macros_; }
    /// Whether a name in the code, of a macro, or in a macro starts so.
    [[nodiscard]] bool has_name_from(std::string_view prefix) const;

    const std::string_view text;
    const Outline outline;
    const Chunks chunks;
    const KernelReaches reaches;

private:
    struct Uses {
        std::vector<Occurrence> in_code;
        bool is_in_a_macro = false;
    };

    std::map<std::string_view, Uses> names_;
    bool uses_macros_ = false;
};

}  // namespace yoke::detail
