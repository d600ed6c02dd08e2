#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "device/backend.hpp"
#include "device/opencl/api.hpp"

namespace yoke::detail::opencl {

class OpenclSource final : public DeviceSource {
public:
    /// Throws if the device cannot be queried, or cannot serve.
    OpenclSource(cl::Platform platform, cl::Device device);

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] std::shared_ptr<Backend> open() const override;
    [[nodiscard]] std::vector<DeviceProperty> properties() const override;
    [[nodiscard]] std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& compute_units) const override;

    [[nodiscard]] const cl::Platform& platform() const { return platform_; }
    [[nodiscard]] const cl::Device& device() const { return device_; }

private:
    cl::Platform platform_;
    cl::Device device_;
    DeviceInfo info_;
    mutable std::mutex mutex_;
    mutable std::map<std::vector<std::size_t>, std::vector<std::shared_ptr<const DeviceSource>>>
        partitions_;
};

}  // namespace yoke::detail::opencl
