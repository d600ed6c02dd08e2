#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "fl/language/condition.hpp"
#include "fl/language/diagnostics.hpp"
#include "fl/language/source_text.hpp"

namespace yoke::fl::detail {

struct Preprocessed {
    std::vector<SourceLine> lines;  ///< They still have their comments.
    bool has_older_directive = false;
};

/// Obeys the directives of a script and its includes, and reports their faults. Throws BuildError
/// if the script's own text is refused, and ScriptError if an include is over a limit.
[[nodiscard]] Preprocessed preprocess(std::string_view bytes, const std::filesystem::path& name,
                                      Symbols symbols, ReadingBudget& budget,
                                      Diagnostics& diagnostics);

}  // namespace yoke::fl::detail
