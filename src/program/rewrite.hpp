#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "program/parsed_text.hpp"

namespace yoke::detail {

/// Gives each kernel that plainly has no parameters the `filler_parameter`. Line numbers are kept.
[[nodiscard]] std::string with_filler_parameters(std::string_view text);

struct PointerParameter {
    std::string name;
    bool is_constant = false;  ///< Or else it points to global memory.
};

/// Rewrites `kernel` in place to work on slices of its arrays. For each of `pointers`, in order, it
/// gains a last parameter of type `long`: the byte of the array that the buffer starts at. Other
/// kernels that call it pass zeros. Line numbers are kept. Gives nothing if the kernel cannot be
/// rewritten safely.
[[nodiscard]] std::optional<std::string> rebase_pointers(
    const ParsedText& text, std::string_view kernel, std::span<const PointerParameter> pointers);

/// Whether rebase_pointers() would give a text. It reads only the kernel.
[[nodiscard]] bool can_rebase_pointers(const ParsedText& text, std::string_view kernel,
                                       std::span<const PointerParameter> pointers);

}  // namespace yoke::detail
