#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <yoke/yoke.hpp>

#include "device/opencl/api.hpp"

namespace yoke::test {

/// Runs a program's kernels on one device, through nothing but OpenCL.
class PlainOpencl {
public:
    PlainOpencl(const DeviceInfo& device, const std::string& source);

    struct Picture {
        ImageSize size;
        cl::ImageFormat format;
        std::vector<std::byte> pixels;
    };

    /// For a kernel that takes an image, a sampler, an image that it writes, and a value.
    void run(const std::string& kernel, Picture in, Sampler sampler, Picture& out,
             std::span<const std::byte> value, const Range& range);

private:
    [[nodiscard]] cl::Memory image_of(Picture& picture) const;

    cl::Context context_;
    cl::CommandQueue queue_;
    cl::Program program_;
};

}  // namespace yoke::test
