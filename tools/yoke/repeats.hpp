#pragma once

#include <cstdint>
#include <string>

#include <yoke/report.hpp>
#include <yoke/sequence.hpp>

#include "console.hpp"

namespace yoke::cli {

/// Runs rounds of a sequence to their end, and shows their progress. Of the report's figures, only
/// `items` and `share` are sure to count every round.
[[nodiscard]] Report run_rounds(const Sequence& sequence, std::uint64_t rounds,
                                const std::string& name, Console& console);

}  // namespace yoke::cli
