#pragma once

#include "fl/language/declarations.hpp"
#include "fl/language/diagnostics.hpp"
#include "fl/language/preprocessor.hpp"
#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// Fills in a program's defines, functions and dialect, and reports the faults of its lines. Its
/// external scripts are left to the caller.
[[nodiscard]] ImportRules parse_lines(const Preprocessed& text, Program& program,
                                      Diagnostics& diagnostics);

}  // namespace yoke::fl::detail
