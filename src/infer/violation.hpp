#pragma once

// Holds a declared footprint against the addresses in a kernel's source.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "infer/evaluator.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

/// An access outside the footprint of its item's work-group, which only data could prevent.
struct Violation {
    std::size_t access = 0;  ///< Its index in the summary.
    std::int64_t byte = 0;   ///< From the start of the argument.
};

/// Searches the range for one. An address that comes from data counts only if no data could put it
/// inside. The search bisects where it cannot prove, so it may miss a rare one in complex indices.
[[nodiscard]] std::optional<Violation> find_violation(const Evaluation& evaluation,
                                                      std::size_t parameter,
                                                      const Footprint& declared);

/// Whether the source supports a footprint: the pointer is followed everywhere, no violation is
/// found, and each address that comes from data is an item's own plus that data.
[[nodiscard]] bool is_supported(const Evaluation& evaluation, std::size_t parameter,
                                const Footprint& declared);

/// Whether data can give some write through a parameter any of many addresses.
[[nodiscard]] bool scatters(const KernelSummary& kernel, std::size_t parameter);

}  // namespace yoke::detail
