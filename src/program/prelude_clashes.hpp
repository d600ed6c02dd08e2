#pragma once

#include "program/parsed_text.hpp"

namespace yoke::detail {

/// The ways in which a text may notice, undo or bypass a range_prelude(). Compiled code does not
/// show them.
struct PreludeClashes {
    bool range = false;  ///< It changes, tests or declares a built-in for groups, sizes or offsets.
    bool ids = false;    ///< The same, for global ids or dimensions.
    bool symbols = false;  ///< It may call a built-in by its symbol.
};

[[nodiscard]] PreludeClashes prelude_clashes(const ParsedText& text);

}  // namespace yoke::detail
