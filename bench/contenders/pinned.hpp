#pragma once

#include <cstddef>
#include <span>

#include "contenders/plain_program.hpp"

namespace yoke::bench {

/// Keeps host memory pinned where it lies, as a buffer over it that stays mapped.
class Pinned {
public:
    Pinned(const PlainProgram& program, std::span<std::byte> memory)
        : queue_(program.make_queue()),
          buffer_(program.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory.size(),
                  memory.data()),
          address_(queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ, 0, 1)) {}
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;

    // Through the C API, which does not throw.
    ~Pinned() {
        clEnqueueUnmapMemObject(queue_(), buffer_(), address_, 0, nullptr, nullptr);
        clFinish(queue_());
    }

private:
    cl::CommandQueue queue_;
    cl::Buffer buffer_;
    void* address_;
};

}  // namespace yoke::bench
