#include "contenders/plain_tasks.hpp"

namespace yoke::bench {
namespace {

constexpr std::size_t max_queues = 16;
constexpr std::size_t word = sizeof(std::uint32_t);

}  // namespace

PlainTasks::PlainTasks(const Machine& machine, std::size_t device, const TaskList& tasks,
                       std::span<std::uint32_t> host)
    : tasks_(&tasks),
      program_(machine.devices[device], busy_loop_source()),
      kernel_(program_.make_kernel("busy_loop_in_place")),
      group_(machine.devices[device].info().kind == DeviceKind::cpu ? 1024 : 256) {
    while (queues_.size() < max_queues) queues_.push_back(program_.make_queue());
    const bool in_place = tasks.streams && machine.works_in_place(device);
    if (tasks.streams && !in_place) pin_.emplace(program_, std::as_writable_bytes(host));
    for (const TaskList::Task& task : tasks.list) {
        buffers_.emplace_back(program_.context(),
                              CL_MEM_READ_WRITE | (in_place ? CL_MEM_USE_HOST_PTR : 0),
                              task.items * word, in_place ? host.data() : nullptr);
        if (!tasks.streams) continue;
        host_.push_back(host.data());
        host = host.subspan(task.items);
    }
}

void PlainTasks::put(std::size_t task, std::size_t index, std::uint32_t value) {
    if (tasks_->streams) {
        host_[task][index] = value;
    } else {
        queues_[0].enqueueWriteBuffer(buffers_[task], CL_TRUE, index * word, word, &value);
        queues_[0].finish();
    }
}

std::uint32_t PlainTasks::get(std::size_t task, std::size_t index) {
    if (tasks_->streams) return host_[task][index];
    std::uint32_t value = 0;
    queues_[0].enqueueReadBuffer(buffers_[task], CL_TRUE, index * word, word, &value);
    return value;
}

void PlainTasks::enqueue(std::size_t task) {
    const auto [items, rounds] = tasks_->list[task];
    const cl::Buffer& buffer = buffers_[task];
    kernel_.setArg(0, buffer);
    kernel_.setArg(1, rounds);
    if (queue_count_ > 0) {
        const cl::CommandQueue& queue = queues_[task % queue_count_];
        if (transfers()) queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, items * word, host_[task]);
        queue.enqueueNDRangeKernel(kernel_, cl::NullRange, items, group_);
        if (transfers()) queue.enqueueReadBuffer(buffer, CL_FALSE, 0, items * word, host_[task]);
        return;
    }
    std::vector<cl::Event> sent(1);
    std::vector<cl::Event> done(1);
    queues_[0].enqueueWriteBuffer(buffer, CL_FALSE, 0, items * word, host_[task], nullptr,
                                  sent.data());
    queues_[0].flush();
    queues_[1].enqueueNDRangeKernel(kernel_, cl::NullRange, items, group_, &sent, done.data());
    queues_[1].flush();
    queues_[2].enqueueReadBuffer(buffer, CL_FALSE, 0, items * word, host_[task], &done);
}

void PlainTasks::run(std::size_t count) {
    for (std::size_t task = 0; task < count; ++task) enqueue(task);
    for (const cl::CommandQueue& queue : queues_) queue.flush();
    for (const cl::CommandQueue& queue : queues_) queue.finish();
}

}  // namespace yoke::bench
