#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "prepare/launch.hpp"

namespace yoke::detail {

/// The most items that a group of the kernel may have on a device that it is not excluded from.
/// Zero if not even one item can run there.
[[nodiscard]] std::uint64_t max_group_items(const KernelState& kernel, std::size_t device,
                                            const Backend& backend);

/// Which of a device's limits the launch is past, its arrays' room aside. Empty if none.
[[nodiscard]] std::string find_misfit(const Launch& launch, std::size_t device,
                                      const Backend& backend);

/// Such as "16 x 8".
[[nodiscard]] std::string describe_sizes(const Sizes& sizes, std::size_t dimensions);

}  // namespace yoke::detail
