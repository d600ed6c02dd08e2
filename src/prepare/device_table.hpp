#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail {

/// What never changes of a runtime's devices.
struct DeviceTable {
    std::vector<std::shared_ptr<Backend>> backends;
    std::vector<std::string> names;
    std::vector<std::uint64_t> capacities;  ///< The bytes that each may hold of arrays.
    std::vector<double> shares;             ///< Empty if launches are balanced.

    [[nodiscard]] std::size_t size() const { return backends.size(); }
    [[nodiscard]] const DeviceInfo& info(std::size_t device) const {
        return backends[device]->info();
    }
    [[nodiscard]] const DriverTraits& driver(std::size_t device) const {
        return backends[device]->driver();
    }
    [[nodiscard]] std::vector<Traits> traits() const {
        std::vector<Traits> all;
        all.reserve(size());
        for (const auto& backend : backends) all.push_back(backend->driver().traits);
        return all;
    }
};

}  // namespace yoke::detail
