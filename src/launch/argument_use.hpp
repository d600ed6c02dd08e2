#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "launch/launch.hpp"

namespace yoke::detail {

/// What a launch does through one pointer argument.
struct ArgumentUse {
    std::size_t parameter = 0;
    Launch::Pointer pointer;
    Declaration declaration;
    bool writable = true;
    bool inferred = false;
    bool may_overrun = false;
    std::array<Footprint, 3> by_cut{};
    /// Declared; or inferred, and then only needed if no cut keeps its items apart.
    std::optional<Division::Reduce> reduce{};
};

/// Each pointer argument's use, by its declaration or else by the kernel's source.
/// Throws ArgumentError if the source proves the launch, a declaration or a `const` wrong.
[[nodiscard]] std::vector<ArgumentUse> argument_uses(const Launch& launch, const Range& range,
                                                     const std::vector<Binding>& bindings,
                                                     std::span<const Actual> actuals);

[[nodiscard]] bool is_read_only(const Launch& launch, const ArrayArgument& argument,
                                const Launch::Pointer& pointer);

/// The access that an inferred pattern came from, if the devices all read the source alike.
[[nodiscard]] const Access* source_of(const KernelState& kernel, const Pattern& pattern);

/// "blur.cl:12".
[[nodiscard]] std::string place_in_source(const Access& access);

}  // namespace yoke::detail
