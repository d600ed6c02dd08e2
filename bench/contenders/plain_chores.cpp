#include "contenders/plain_chores.hpp"

namespace yoke::bench {
namespace {

constexpr std::size_t max_queues = 16;
constexpr std::size_t word = sizeof(std::uint32_t);

}  // namespace

PlainChores::PlainChores(const Machine& machine, std::size_t device, const Chores& chores,
                         std::span<std::uint32_t> host)
    : chores_(&chores),
      program_(machine.devices[device], toil_source()),
      kernel_(program_.make_kernel("toil_in_place")),
      group_(machine.devices[device].info().kind == DeviceKind::cpu ? 1024 : 256) {
    while (queues_.size() < max_queues) queues_.push_back(program_.make_queue());
    const bool in_place = chores.streams && machine.works_in_place(device);
    if (chores.streams && !in_place) pin_.emplace(program_, std::as_writable_bytes(host));
    for (const Chores::Chore& chore : chores.list) {
        buffers_.emplace_back(program_.context(),
                              CL_MEM_READ_WRITE | (in_place ? CL_MEM_USE_HOST_PTR : 0),
                              chore.items * word, in_place ? host.data() : nullptr);
        if (!chores.streams) continue;
        host_.push_back(host.data());
        host = host.subspan(chore.items);
    }
}

void PlainChores::put(std::size_t chore, std::size_t index, std::uint32_t value) {
    if (chores_->streams) {
        host_[chore][index] = value;
    } else {
        queues_[0].enqueueWriteBuffer(buffers_[chore], CL_TRUE, index * word, word, &value);
        queues_[0].finish();
    }
}

std::uint32_t PlainChores::get(std::size_t chore, std::size_t index) {
    if (chores_->streams) return host_[chore][index];
    std::uint32_t value = 0;
    queues_[0].enqueueReadBuffer(buffers_[chore], CL_TRUE, index * word, word, &value);
    return value;
}

void PlainChores::enqueue(std::size_t chore) {
    const auto [items, rounds] = chores_->list[chore];
    const cl::Buffer& buffer = buffers_[chore];
    kernel_.setArg(0, buffer);
    kernel_.setArg(1, rounds);
    if (queue_count_ > 0) {
        const cl::CommandQueue& queue = queues_[chore % queue_count_];
        if (transfers()) queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, items * word, host_[chore]);
        queue.enqueueNDRangeKernel(kernel_, cl::NullRange, items, group_);
        if (transfers()) queue.enqueueReadBuffer(buffer, CL_FALSE, 0, items * word, host_[chore]);
        return;
    }
    std::vector<cl::Event> sent(1);
    std::vector<cl::Event> done(1);
    queues_[0].enqueueWriteBuffer(buffer, CL_FALSE, 0, items * word, host_[chore], nullptr,
                                  sent.data());
    queues_[0].flush();
    queues_[1].enqueueNDRangeKernel(kernel_, cl::NullRange, items, group_, &sent, done.data());
    queues_[1].flush();
    queues_[2].enqueueReadBuffer(buffer, CL_FALSE, 0, items * word, host_[chore], &done);
}

void PlainChores::run(std::size_t count) {
    for (std::size_t chore = 0; chore < count; ++chore) enqueue(chore);
    for (const cl::CommandQueue& queue : queues_) queue.flush();
    for (const cl::CommandQueue& queue : queues_) queue.finish();
}

}  // namespace yoke::bench
