#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "device/image_support.hpp"
#include "plan/grid.hpp"
#include "prepare/device_set.hpp"

namespace yoke::detail {

/// What a kernel's launches have found out about the devices, which holds for any range.
struct GeometryCache {
    /// A launch within these is past no limit of any of the devices.
    struct OrdinaryLimits {
        std::uint64_t items = 0;
        std::uint64_t id = 0;
        std::uint64_t constant_bytes = 0;
        std::uint64_t array_bytes = 0;  ///< Of each.
        std::uint64_t total_bytes = 0;
        std::optional<ImageSupport> images{};  ///< For a kernel that has some.
    };

    /// For one kind of work-group.
    struct ByGroup {
        std::size_t dimensions = 1;
        Sizes group{};
        std::uint64_t local_bytes = 0;
        DeviceSetPtr devices;
    };

    /// For the devices that a handle allows.
    struct ByChoice {
        std::vector<bool> chosen;
        std::vector<bool> allowed;  ///< The same, unless others must stand in.
        Sizes required_group{};
        GroupLimits group_limits;
        OrdinaryLimits ordinary;
        std::uint64_t max_whole_group_width = 0;
        std::vector<ByGroup> groups{};
    };

    std::mutex mutex;
    std::vector<ByChoice> choices;
};

}  // namespace yoke::detail
