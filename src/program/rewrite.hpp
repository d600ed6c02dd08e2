#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <yoke/range.hpp>

#include "plan/large_offsets.hpp"

namespace yoke::detail {

/// A prelude makes a built-in's name a macro for a function of its own, whose name starts so.
inline constexpr std::string_view replacement_prefix = "yoke_";

/// Text to put before a program so that a piece of a launch, run with a global offset, reads every
/// id and size built-in as the whole launch would, in helper functions too. `sizes` is null for a
/// kernel that never asks for them, so that its text does not change with them.
[[nodiscard]] std::string id_prelude(const Range::Sizes* sizes, const Range::Sizes& offsets);

/// Text to put before a program, and before its id_prelude(), so that a window reads its true ids.
[[nodiscard]] std::string large_offset_prelude(const LargeOffsets& ids);

/// Gives each kernel that plainly has no parameters the `filler_parameter`. Line numbers are kept.
[[nodiscard]] std::string with_filler_parameters(std::string_view text);

/// Rewrites `kernel` in place to work on slices of its arrays. For each of `pointers`, in order, it
/// gains a last parameter of type `long`: the index of the element that the buffer starts at.
/// Line numbers are kept. Gives nothing if the kernel cannot be rewritten safely.
[[nodiscard]] std::optional<std::string> rebase_pointers(std::string_view text,
                                                         std::string_view kernel,
                                                         std::span<const std::string> pointers);

}  // namespace yoke::detail
