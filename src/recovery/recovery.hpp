#pragma once

#include <condition_variable>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "issue/health.hpp"
#include "issue/scheduler.hpp"
#include "recovery/replay.hpp"

namespace yoke::detail {

/// Makes good the work that a device has failed in.
///
/// From a failure on, the executor starts nothing that could be redone, so that no input is
/// overwritten. The first thread to wait then lets the devices come to rest, replays the journal,
/// and settles each failed task as healed or not.
class Recovery {
public:
    Recovery(Scheduler& scheduler, Executor& executor, TransferManager& transfers, Health& health,
             const Log& log)
        : scheduler_(&scheduler),
          executor_(&executor),
          transfers_(&transfers),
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
    [[nodiscard]] Replay::ReplayExclusions first_lessons(const Faults& faults) const;
    InputSnapshot rescue(const std::vector<RedoRecordPtr>& deeds, Replay::ReplayExclusions& lessons,
                         Faults& faults, Lock& lock);
    Replay::Redone replay(const std::vector<RedoRecordPtr>& deeds, const Tasks& casualties,
                          Faults& faults, Lock& lock);
    void report(const RedoRecord& deed, const Tasks& tasks);

    Scheduler* scheduler_;
    Executor* executor_;
    TransferManager* transfers_;
    Health* health_;
    const Log* log_;
    bool is_running_ = false;
    std::condition_variable over_;
};

}  // namespace yoke::detail
