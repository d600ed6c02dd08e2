#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "infer/evaluator.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// What a launch does through one pointer argument.
struct ArgumentUse {
    std::size_t parameter = 0;
    PreparedLaunch::Pointer pointer;
    Declaration declaration;
    bool writable = true;
    bool inferred = false;
    bool may_overrun = false;
    bool surely_overruns = false;  ///< Only a lenient launch gets so far.
    bool over_budget = false;
    /// If a declaration was set aside, the access that may leave it: "blur.cl:12 writes index 7".
    std::string violation{};
    std::array<Footprint, 3> by_cut{};
    /// Declared; or inferred, and then only needed if no cut keeps its items apart.
    std::optional<MergeByReduction> reduce{};
};

/// With only the values that matter, and not those of the `unknown` parameters.
[[nodiscard]] std::vector<ArgumentValue> argument_values_of(
    const PreparedLaunch& launch, std::span<const std::size_t> unknown = {});

/// Each pointer argument's use, by its declaration or else by the kernel's source.
/// Throws ArgumentError if the source proves the launch or a declaration wrong.
[[nodiscard]] std::vector<ArgumentUse> argument_uses(
    const PreparedLaunch& launch, std::span<const ArgumentValue> argument_values);

/// The K for which the source speaks for `split(a, K)` of an inferred use, if there is one.
[[nodiscard]] std::optional<std::uint64_t> supported_split(
    const PreparedLaunch& launch, std::span<const ArgumentValue> argument_values,
    const ArgumentUse& use);

/// The access that an inferred pattern came from, if the devices all read the source alike.
[[nodiscard]] const Access* source_of(const KernelState& kernel, const Pattern& pattern);

/// "blur.cl:12".
[[nodiscard]] std::string place_in_source(const Access& access);

}  // namespace yoke::detail
