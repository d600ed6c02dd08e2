#pragma once

#include <map>
#include <string>

#include "issue/health.hpp"
#include "recovery/replay.hpp"

namespace yoke::detail {

/// Redoes the work that a device has failed in. With one device there is no other to turn to, and
/// it only restores the bytes that the work was not to write.
///
/// It observes all accesses, and is the scheduler's failure handler. So it runs once the devices
/// are idle: it replays its log, and marks each failed task as redone or not.
class Recovery {
public:
    Recovery(Scheduler& scheduler, TransferManager& transfers, Launcher& launcher, Health& health,
             const Log& log);

    /// Nothing that has been issued will be redone. The scheduler's lock must be held.
    void forget() { (void)redo_log_.take(); }

private:
    /// The first failure that began on a device.
    struct Fault {
        std::uint64_t kernel_id = 0;
        std::string cause;
        bool is_its_own = true;  ///< Unless every device fails when the work is redone.
    };
    using Faults = std::map<std::size_t, Fault>;

    void recover();
    [[nodiscard]] std::vector<std::size_t> usable_devices(const Faults& faults) const;
    InputSnapshot capture(const RedoHistory& history, ReplayExclusions& exclusions, Faults& faults);
    Replay::Redone replay(const RedoHistory& history, const Tasks& failed, Faults& faults);
    void report(const RedoRecord& record, const std::vector<JobPtr>& jobs);

    Scheduler* scheduler_;
    TransferManager* transfers_;
    Executor* executor_;
    Launcher* launcher_;
    Health* health_;
    const Log* log_;
    RedoLog redo_log_;
};

}  // namespace yoke::detail
