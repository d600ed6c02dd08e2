#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "typed/recorder.hpp"

namespace yoke::detail {

/// A work-group of a reduction has this many items, and reduces this many elements to one.
inline constexpr std::uint64_t reduction_group = 128;
inline constexpr std::uint64_t reduction_block = 32 * reduction_group;

/// A tape as an OpenCL C program. Its kernel takes the call's arrays and values, then the constants
/// that vary, and for a reduction the number of items and an array with a result for each group.
struct KernelText {
    struct Varying {
        std::size_t constant = 0;
        Scalar type = boolean;
    };

    std::string name;
    std::string source;
    std::vector<Declaration> footprints;  ///< By operand.
    std::vector<bool> writes;             ///< By operand.
    std::vector<Varying> varying;
};

/// `varies` is by constant. Throws ArgumentError.
[[nodiscard]] KernelText write_kernel(const Tape& tape, const TracedCall& call,
                                      const std::vector<bool>& varies);

/// The type that a reduction's tape gives.
[[nodiscard]] inline Scalar result_type(const Tape& tape) {
    return tape.records.back().type;
}

}  // namespace yoke::detail
