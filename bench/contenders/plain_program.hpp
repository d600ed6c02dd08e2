#pragma once

#include <string>

#include <CL/opencl.hpp>

#include <yoke/device.hpp>

namespace yoke::bench {

/// Source that is built for one device in plain OpenCL, in a context of its own.
class PlainProgram {
public:
    /// Throws with the compiler's log if the source does not build.
    PlainProgram(const Device& device, const std::string& source, const char* options = nullptr);

    [[nodiscard]] const cl::Context& context() const { return context_; }

    /// An in-order queue. It has no profiling, which slows small commands down.
    [[nodiscard]] cl::CommandQueue make_queue() const { return {context_, device_}; }

    [[nodiscard]] cl::Kernel make_kernel(const std::string& name) const {
        return {program_, name.c_str()};
    }

private:
    cl::Device device_;
    cl::Context context_;
    cl::Program program_;
};

}  // namespace yoke::bench
