#include "contenders/plain_program.hpp"

#include <stdexcept>
#include <vector>

#include <yoke/opencl.hpp>

namespace yoke::bench {

PlainProgram::PlainProgram(const Device& device, const std::string& source, const char* options)
    : device_(opencl::device(device), /*retainObject=*/true),
      context_(device_),
      program_(context_, source) {
    try {
        program_.build(std::vector{device_}, options);
    } catch (const cl::Error&) {
        throw std::runtime_error("cannot build the kernels:\n" +
                                 program_.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
    }
}

}  // namespace yoke::bench
