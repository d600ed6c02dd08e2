#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "contenders/pinned.hpp"
#include "contenders/plain_program.hpp"
#include "jobs/task_list.hpp"

namespace yoke::bench {

/// A TaskList in plain OpenCL on one device, all queued at once.
class PlainTasks final : public TaskRunner {
public:
    /// Tasks that stream do so from `host`, one after another: pinned, or on a CPU in place.
    PlainTasks(const Machine& machine, std::size_t device, const TaskList& tasks,
               std::span<std::uint32_t> host);

    /// Tasks take so many queues in turn. With 0, uploads, kernels and downloads each have one.
    void use_queues(std::size_t count) { queue_count_ = count; }
    [[nodiscard]] bool transfers() const { return pin_.has_value(); }

    void put(std::size_t task, std::size_t index, std::uint32_t value) override;
    std::uint32_t get(std::size_t task, std::size_t index) override;
    void run(std::size_t count) override;

private:
    void enqueue(std::size_t task);

    const TaskList* tasks_;
    PlainProgram program_;
    cl::Kernel kernel_;
    std::size_t group_;
    std::vector<cl::CommandQueue> queues_;
    std::size_t queue_count_ = 1;
    std::vector<std::uint32_t*> host_;  ///< By task, if they stream.
    std::vector<cl::Buffer> buffers_;
    std::optional<Pinned> pin_;
};

}  // namespace yoke::bench
