#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace yoke::analyser {

/// Rewrites a program so that some of a kernel's parameters, one for each bit, take packed buffers
/// (see src/plan/packing.hpp). Line numbers are kept. Throws if it cannot be sure to find every
/// access, as in a macro of the program's own.
[[nodiscard]] std::string with_packed_parameters(const std::string& text,
                                                 std::span<const std::string> flags,
                                                 std::string_view kernel, std::uint64_t parameters);

}  // namespace yoke::analyser
