#pragma once

#include <utility>
#include <vector>

#include "device/opencl/discovery.hpp"
#include "drivers/layer.hpp"
#include "support/internals.hpp"
#include "support/rig.hpp"

namespace yoke::test {

/// Skips its test where the loader has no layers.
class Simulated : public testing::Test {
protected:
    void SetUp() override {
        (void)discover({});
        if (!simulation().is_loaded) GTEST_SKIP() << "the OpenCL loader ignores OPENCL_LAYERS";
        if (simulation_capacity() < 2) GTEST_SKIP() << "it needs two devices of PoCL's";
    }

    static detail::opencl::Discovery discover(std::vector<SimulatedDriver> drivers) {
        simulation().drivers = std::move(drivers);
        return detail::opencl::enumerate();
    }

    /// On a device of each driver, with equal shares.
    static Runtime runtime_on(std::vector<SimulatedDriver> drivers, Options options = {}) {
        std::vector<Device> devices;
        for (const auto& source : discover(std::move(drivers)).devices)
            devices.push_back(detail::Internals::device(source));
        options.shares = std::vector<double>(devices.size(), 1);
        options.cache_dir = "";
        return Runtime(Devices(devices), options);
    }

    static SimulatedDriver& driver(std::size_t index) { return simulation().drivers.at(index); }

    static std::vector<std::uint64_t> items(const Event& event) {
        return each(event.report(), &DeviceReport::items);
    }

    static SimulatedDriver intel_gpu() {
        return {.platform = "Intel(R) OpenCL Graphics",
                .device = "Iris",
                .is_gpu = true,
                .has_double = false,
                .truncates_offsets = true,
                .in_place_multiple = 64};
    }

    static SimulatedDriver amd_gpu() {
        return {.platform = "AMD Accelerated Parallel Processing",
                .device = "gfx90a",
                .is_gpu = true,
                .is_discrete = true};
    }

    static SimulatedDriver rusticl() {
        return {.platform = "rusticl",
                .device = "llvmpipe",
                .version = "22.3.6",
                .has_double = false,
                .rounds_correctly = false,
                .can_be_cut = false,
                .has_dead_clock = true,
                .stated_group_size = 32};
    }
};

}  // namespace yoke::test
