#pragma once

#include <functional>
#include <span>

#include "exec/executor.hpp"
#include "memory/array_state.hpp"

namespace yoke::detail {

/// What one task does to one array, in one memory.
struct ArrayAccess {
    ArrayState* array = nullptr;
    MemoryId memory = MemoryId::host;
    Allocation* buffer = nullptr;  ///< On the host, only a device that works in place has one.
    Region read{};
    Region written{};
    /// The task carries `written` to `buffer` from an older one. Of that, `read` is current.
    bool relocates = false;
    bool has_own_buffer = false;  ///< It was made for this access, so no task holds it yet.

    [[nodiscard]] static ArrayAccess on_host(ArrayState& array, Region read, Region written = {}) {
        return {&array, MemoryId::host, nullptr, std::move(read), std::move(written)};
    }
    [[nodiscard]] static ArrayAccess on_device(ArrayState& array, std::size_t device,
                                               Allocation& buffer, Region read,
                                               Region written = {}) {
        return {&array, memory_of(device), &buffer, std::move(read), std::move(written)};
    }
};

using ArrayAccesses = std::span<const ArrayAccess>;

/// What a task computes, in terms that do not depend on where its arrays are. A task that only
/// moves bytes has neither kind.
struct Computation {
    /// For a kernel command: its launch's job, and its ids.
    const JobPtr* launch = nullptr;
    Piece ids{};
    /// For other work: submits it anew, with these arrays in place of its accesses'.
    std::function<void(std::span<const ArrayPtr>, Tasks&)> reissue{};
};

/// Is told of every change to an array, just before the directory is.
class AccessObserver {
public:
    virtual ~AccessObserver() = default;

    /// `is_on_record` means that the task is a batch, which has made all these accesses before.
    virtual void on_submit(const TaskPtr& task, ArrayAccesses accesses,
                           const Computation& computation, bool is_on_record) = 0;
    /// The caller writes the bytes, or takes them away: in a buffer, or with null on the host.
    virtual void on_claim(const ArrayState& array, const Region& region,
                          const Allocation* buffer) = 0;
    virtual void on_fill(const ArrayState& array, const Region& region) = 0;
};

/// The one way in which arrays change. It enters a task's accesses in their directories, which
/// orders it, and submits it. The scheduler's lock must be held.
class AccessTracker {
public:
    explicit AccessTracker(Executor& executor) : executor_(&executor) {}

    void set_observer(AccessObserver* observer) { observer_ = observer; }

    /// Also adds it to `tasks`.
    void submit(const TaskPtr& task, ArrayAccesses accesses, Tasks& tasks,
                const Computation& computation = {});
    /// The same for a command in a batch, which then holds `build`. False, with nothing done, if it
    /// must be a task of its own.
    template <class Build>
    [[nodiscard]] bool append(const TaskPtr& batch, const BatchedCommand& command,
                              const std::shared_ptr<Build>& build, ArrayAccesses accesses,
                              const Computation& computation) {
        const bool is_on_record = has_on_record(*batch, accesses);
        if (!is_on_record && !may_follow(*batch, accesses)) return false;
        return executor_->append(*batch, command, [&] {
            batch->hold(build);
            declare(batch, accesses, computation, is_on_record);
        });
    }

    /// The caller writes the region itself, on the host or in a device's buffer. All that used it
    /// there must be done.
    void claim_on_host(ArrayState& array, const Region& region);
    void claim_on_device(ArrayState& array, std::size_t device, const Allocation& buffer);
    /// The region now holds the array's pattern.
    void fill(ArrayState& array, const Region& region);
    /// The caller may change the array's buffer, or with null its host memory, from now on.
    void open_to_caller(const ArrayState& array, const Allocation* buffer = nullptr);
    /// Makes the region's contents a failure, which whoever reads them gets.
    void lose(ArrayState& array, const Region& region, const std::shared_ptr<Failure>& failure,
              Tasks& tasks);

    /// Call it before judging where an array's bytes are.
    void tidy(ArrayState& array) const { array.directory.tidy(executor_->failure_epoch()); }

private:
    [[nodiscard]] static bool has_on_record(const Task& batch, ArrayAccesses accesses);
    [[nodiscard]] static bool may_follow(const Task& batch, ArrayAccesses accesses);
    void declare(const TaskPtr& task, ArrayAccesses accesses, const Computation& computation,
                 bool is_on_record);

    Executor* executor_;
    AccessObserver* observer_ = nullptr;
};

}  // namespace yoke::detail
