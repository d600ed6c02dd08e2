#pragma once

#include <optional>

#include "fl/language/diagnostics.hpp"
#include "fl/language/program.hpp"
#include "fl/language/source_text.hpp"

namespace yoke::fl::detail {

// These report a line's faults, and give what they can make of it all the same, so that the uses of
// its name cause no more errors. The name is empty if there is none.

/// A header, as a function with no body yet.
[[nodiscard]] Function parse_header(const SourceLine& line, Diagnostics& diagnostics);

/// A `--define`. It has a path only if a file is there, and an external script is not yet read.
[[nodiscard]] Define parse_define(const SourceLine& line, Diagnostics& diagnostics);

/// What `--set` can say.
struct ImportRules {
    std::optional<Place> only_as_import;
    std::optional<Place> never_as_import;
};

void parse_option(const SourceLine& line, ImportRules& rules, Diagnostics& diagnostics);

}  // namespace yoke::fl::detail
