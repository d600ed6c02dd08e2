#include "contenders/plain_device.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <variant>

#include "contenders/plain_program.hpp"

namespace yoke::bench {
namespace {

/// A CPU pays for each work-group, so it takes the largest that it can.
std::size_t preferred_group_size(const DeviceInfo& info) {
    const std::size_t wanted = info.kind == DeviceKind::cpu ? KernelCall::rows_per_free_band : 256;
    return std::min<std::size_t>(wanted, std::bit_floor(info.max_group_sizes[0]));
}

/// A range with as many dimensions as `sizes`: `first`, if there are two, and then `last`.
cl::NDRange shaped_like(const std::vector<std::size_t>& sizes, std::size_t first,
                        std::size_t last) {
    return sizes.size() == 1 ? cl::NDRange(last) : cl::NDRange(first, last);
}

}  // namespace

PlainDevice::PlainDevice(const Machine& machine, std::size_t index, const KernelCall& call,
                         std::span<std::vector<float>> arrays)
    : in_place_(machine.works_in_place(index)),
      arrays_(arrays),
      sizes_(call.sizes),
      group_(call.group) {
    if (group_.empty()) group_ = {preferred_group_size(machine.devices[index].info())};

    const PlainProgram program(machine.devices[index], call.source);
    context_ = program.context();
    for (cl::CommandQueue& queue : queues_) queue = program.make_queue();
    kernel_ = program.make_kernel(call.name);

    cl_uint parameter = 0;
    for (std::vector<float>& array : arrays) {
        add_buffer(array);
        kernel_.setArg(parameter++, buffers_.back());
    }
    for (const auto& scalar : call.scalars) {
        std::visit([&](auto number) { kernel_.setArg(parameter++, number); }, scalar);
    }
}

// Through the C API, which does not throw. After a failure, commands may still be using the arrays.
PlainDevice::~PlainDevice() {
    for (const cl::CommandQueue& queue : queues_) clFinish(queue());
    for (const Pin& pin : pins_) {
        clEnqueueUnmapMemObject(queues_[0](), pin.buffer(), pin.address, 0, nullptr, nullptr);
    }
    clFinish(queues_[0]());
}

void PlainDevice::add_buffer(std::span<float> array) {
    const std::size_t bytes = array.size_bytes();
    const cl::Buffer over_host(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                               array.data());
    if (in_place_) {
        buffers_.push_back(over_host);
        return;
    }
    pins_.push_back(
        {over_host, queues_[0].enqueueMapBuffer(over_host, CL_TRUE, CL_MAP_READ, 0, bytes)});
    buffers_.emplace_back(context_, CL_MEM_READ_WRITE, bytes);
    poison(buffers_.size() - 1);
}

void PlainDevice::bind(cl_uint parameter, std::size_t array) {
    kernel_.setArg(parameter, buffers_[array]);
}

void PlainDevice::launch(std::size_t queue, Interval rows, const After& after, cl::Event* done) {
    queues_[queue].enqueueNDRangeKernel(kernel_, shaped_like(sizes_, 0, rows.first),
                                        shaped_like(sizes_, sizes_.front(), rows.count),
                                        shaped_like(sizes_, group_.front(), group_.back()), &after,
                                        done);
    if (done != nullptr) flush(queue);
}

cl::Event PlainDevice::upload(std::size_t queue, std::size_t array, Interval elements) {
    const Interval bytes = elements.times(sizeof(float));
    cl::Event done;
    queues_[queue].enqueueWriteBuffer(buffers_[array], CL_FALSE, bytes.first, bytes.count,
                                      &arrays_[array][elements.first], nullptr, &done);
    flush(queue);
    return done;
}

cl::Event PlainDevice::download(std::size_t queue, std::size_t array, Interval elements,
                                const After& after) {
    const Interval bytes = elements.times(sizeof(float));
    cl::Event done;
    queues_[queue].enqueueReadBuffer(buffers_[array], CL_FALSE, bytes.first, bytes.count,
                                     &arrays_[array][elements.first], &after, &done);
    flush(queue);
    return done;
}

void PlainDevice::poison(std::size_t array) {
    queues_[0].enqueueFillBuffer(buffers_[array], std::numeric_limits<float>::quiet_NaN(), 0,
                                 arrays_[array].size() * sizeof(float));
    queues_[0].finish();
}

void PlainDevice::flush(std::size_t queue) {
    queues_[queue].flush();
}

void PlainDevice::finish() {
    for (const cl::CommandQueue& queue : queues_) queue.finish();
}

}  // namespace yoke::bench
