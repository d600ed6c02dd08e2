#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "flow/pool/batch_entry.hpp"
#include "plan/placer.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// Tasks that go to one device together: a group, or just one.
class TaskGroup {
public:
    /// The scheduler's lock must not be held. Throws ArgumentError if a task cannot run.
    TaskGroup(std::span<const BatchTask> tasks, bool in_order, bool fetch);

    [[nodiscard]] const PoolTask& task() const { return task_; }
    void bind_to(std::size_t device);
    /// By task.
    [[nodiscard]] std::vector<JobPtr> jobs() const;

    /// Tests footprints, if the runtime is to. The scheduler's lock must not be held.
    void check(Core& core) const;

    // These need the scheduler's lock.

    /// Throws ArgumentError if a view, or the end of an array, is in its way.
    void require_clear() const;
    /// Gives the tasks their place in the order of things, but no device. Throws likewise.
    void hold(Core& core);
    [[nodiscard]] Residency residency(const Core& core) const;
    void release(Core& core, std::size_t device);

    struct Times {
        double max_seconds = 0;  ///< That the device can have spent on it.
        double kernels = 0;
    };
    /// Blocks until it has ended. The scheduler's lock must not be held.
    Times await(Core& core) const;

private:
    struct Member {
        LaunchOnArrays prepared;               ///< Until it is released.
        std::vector<AccessRegions> touches{};  ///< By use.
        JobPtr job{};
        std::unique_ptr<LaunchOperation> operation{};  ///< Until it is held.
        DeferredPtr deferred{};                        ///< From then until it is released.
    };

    [[nodiscard]] double forecast(std::size_t device) const;

    std::vector<Member> members_;
    PoolTask task_;
};

}  // namespace yoke::detail
