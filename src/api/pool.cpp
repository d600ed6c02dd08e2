#include <yoke/pool.hpp>

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "flow/pool/pool_state.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/kernel_handle.hpp"
#include "support/internals.hpp"

namespace yoke {

using namespace detail;

namespace {

void require_one_runtime(const std::vector<BatchTask>& tasks) {
    for (const BatchTask& task : tasks) {
        if (task.core == tasks.front().core) continue;
        throw ArgumentError(fmt::format("kernel '{}' belongs to another runtime than its group",
                                        task.step.kernel->name));
    }
}

}  // namespace

Batch& Batch::add_launch(const Kernel& kernel, const Range& range,
                         std::span<const Argument> arguments) {
    const ApiScope scope;
    const Kernel bound = Internals::bind(kernel, arguments);
    const KernelHandle& handle = *Internals::handle(bound);
    require_complete(*handle.state, handle.bindings);
    BatchTask task{handle.core, handle.over(range), {}};
    task.step.overlapped = true;
    task.prepared = task.core->launcher.prepare(task.step, Scrutiny::analysed);
    const auto entry = std::make_shared<BatchEntry>();
    entry->tasks.push_back(std::move(task));
    entries_.push_back(entry);
    return *this;
}

Batch& Batch::add_group(const Batch& group, Placement placement) {
    if (placement == Placement::anywhere) {
        const auto more = group.entries_;  // The group may be this batch.
        entries_.insert(entries_.end(), more.begin(), more.end());
        return *this;
    }
    BatchEntry joined{{}, placement};
    for (const auto& entry : group.entries_) {
        if (entry->tasks.empty() || entry->placement != Placement::anywhere) {
            throw ArgumentError(
                "a group cannot have barriers or groups of its own; add its parts one by one");
        }
        joined.tasks.push_back(entry->tasks.front());
    }
    require_one_runtime(joined.tasks);
    if (!joined.tasks.empty()) entries_.push_back(std::make_shared<BatchEntry>(std::move(joined)));
    return *this;
}

Batch& Batch::barrier() {
    entries_.push_back(std::make_shared<BatchEntry>());
    return *this;
}

std::size_t Batch::size() const {
    std::size_t tasks = 0;
    for (const auto& entry : entries_) tasks += entry->tasks.size();
    return tasks;
}

Pool::Pool(const Runtime& runtime, const Devices& devices, const PoolOptions& options) {
    const ApiScope scope;
    state_ = make_fork_safe<PoolState>(Internals::shared_core(runtime), options);
    if (devices.empty()) throw ArgumentError("a pool needs at least one device");
    add_devices(devices);
}

void Pool::add_devices(const Devices& devices) const {
    const ApiScope scope;
    state_->add(devices);
}

std::vector<Event> Pool::submit(const Batch& batch) const {
    const ApiScope scope;
    return state_->submit(batch.entries_);
}

double Pool::wait() const {
    const ApiScope scope;
    const auto start = std::chrono::steady_clock::now();
    state_->wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace yoke
