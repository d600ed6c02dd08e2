#pragma once

#include <condition_variable>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "runtime/health.hpp"
#include "runtime/replay.hpp"
#include "runtime/scheduler.hpp"

namespace yoke::detail {

/// Makes good the work that a device has failed in.
///
/// From a failure on, the executor starts nothing that could be redone, so that no input is
/// overwritten. The first thread to wait then lets the devices come to rest, replays the journal,
/// and settles each failed task as healed or not.
class Recovery {
public:
    Recovery(Scheduler& scheduler, Executor& executor, Mover& mover, Health& health, const Log& log)
        : scheduler_(&scheduler),
          executor_(&executor),
          mover_(&mover),
          health_(&health),
          log_(&log) {}

    /// Returns, with the lock held, once no failure is unsettled. An operation must not call it.
    void settle(Lock& lock) {
        while (executor_->is_troubled()) is_running_ ? over_.wait(lock) : recover(lock);
    }

private:
    /// The first failure that began on a device.
    struct Fault {
        std::string kernel;
        std::string cause;
        bool is_its_own = true;  ///< Unless every device fails when the work is redone.
    };
    using Faults = std::map<std::size_t, Fault>;

    void recover(Lock& lock);
    [[nodiscard]] Replay::Lessons first_lessons(const Faults& faults) const;
    Salvage rescue(const std::vector<DeedPtr>& deeds, Replay::Lessons& lessons, Faults& faults,
                   Lock& lock);
    Replay::Redone replay(const std::vector<DeedPtr>& deeds, const Tasks& casualties,
                          Faults& faults, Lock& lock);
    void report(const Deed& deed, const Tasks& tasks);

    Scheduler* scheduler_;
    Executor* executor_;
    Mover* mover_;
    Health* health_;
    const Log* log_;
    bool is_running_ = false;
    std::condition_variable over_;
};

}  // namespace yoke::detail
