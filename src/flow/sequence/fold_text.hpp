#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "flow/sequence/fold_shape.hpp"

namespace yoke::detail {

inline constexpr std::string_view folded_kernel_name = "yoke_folded";

/// How a folded kernel repeats its chain.
struct FoldForm {
    std::size_t copies = 1;  ///< Passes that are written out.
    bool loops = false;      ///< Whether it has a loop, which runs them as often as it is told.
};

/// OpenCL C for a kernel that calls a chain's kernels as functions. Its parameters are the shape's
/// slots, then: `uint` zero, `uint` times to loop, and two `ulong`s that bound the active ids.
[[nodiscard]] std::string folded_kernel_text(const FoldShape& shape, FoldForm form);

inline constexpr std::size_t own_parameters = 4;

/// The program with that kernel added. Throws BuildError if it could change the kernel's meaning.
[[nodiscard]] std::string with_folded_kernel(std::string_view program, const FoldShape& shape,
                                             std::string_view kernel);

}  // namespace yoke::detail
