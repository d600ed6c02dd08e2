#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <CL/opencl.hpp>

#include "harness/division.hpp"
#include "harness/machine.hpp"
#include "jobs/kernel_call.hpp"

namespace yoke::bench {

/// The events that a command waits for.
using After = std::vector<cl::Event>;

/// A device in plain OpenCL, in a context of its own, with a KernelCall built and with a buffer for
/// each of the call's arrays. Buffers are as large as the arrays, so a part needs only an offset.
///
/// A CPU's buffers are the host's arrays themselves, which its driver reads and writes directly.
/// Any other device has copies, and the host's arrays are pinned for it where they lie.
///
/// Commands that give an event are flushed, so another queue may wait for it.
class PlainDevice {
public:
    static constexpr std::size_t queue_count = 3;

    /// The arrays become the kernel's first arguments, and must outlive this object.
    PlainDevice(const Machine& machine, std::size_t index, const KernelCall& call,
                std::span<std::vector<float>> arrays);
    PlainDevice(const PlainDevice&) = delete;
    PlainDevice& operator=(const PlainDevice&) = delete;
    ~PlainDevice();

    [[nodiscard]] bool in_place() const { return in_place_; }

    /// Makes an array the argument of a parameter, for later launches.
    void bind(cl_uint parameter, std::size_t array);

    /// The kernel on some rows. It takes an event, and flushes, only if `done` is given.
    void launch(std::size_t queue, Interval rows, const After& after = {},
                cl::Event* done = nullptr);

    /// Copies elements of an array. Only for a device that does not work in place.
    cl::Event upload(std::size_t queue, std::size_t array, Interval elements);
    cl::Event download(std::size_t queue, std::size_t array, Interval elements,
                       const After& after = {});

    /// Fills the device's buffer with NaN, and waits.
    void poison(std::size_t array);

    void flush(std::size_t queue);
    void finish();

private:
    /// Host memory is pinned for as long as a buffer over it stays mapped.
    struct Pin {
        cl::Buffer buffer;
        void* address;
    };

    void add_buffer(std::span<float> array);

    bool in_place_;
    std::span<std::vector<float>> arrays_;
    std::vector<std::size_t> sizes_;
    std::vector<std::size_t> group_;
    cl::Context context_;
    std::array<cl::CommandQueue, queue_count> queues_;
    cl::Kernel kernel_;
    std::vector<cl::Buffer> buffers_;
    std::vector<Pin> pins_;
};

}  // namespace yoke::bench
