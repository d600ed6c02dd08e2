#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/cost.hpp"

namespace yoke::detail {

/// The devices that may run a launch, and why the others may not. Like launches share one.
struct DeviceSet {
    std::vector<bool> eligible;          ///< By device; at least one is.
    std::vector<Capacity> capacities{};  ///< By device. Empty if each has room for all of it.
    /// Only devices that agree with this one may run any of it, even to redo it.
    std::optional<std::size_t> reference_device{};
    std::vector<std::size_t> disagreeing{};  ///< Those that are left out only for not agreeing.
    std::vector<std::string> ineligible_reasons{};

    [[nodiscard]] std::size_t count() const {
        return static_cast<std::size_t>(std::count(eligible.begin(), eligible.end(), true));
    }
    [[nodiscard]] Capacity capacity(std::size_t device) const {
        return capacities.empty() ? Capacity{} : capacities[device];
    }
};

using DeviceSetPtr = std::shared_ptr<const DeviceSet>;

}  // namespace yoke::detail
