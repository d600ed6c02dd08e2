#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <span>

#include "issue/plan_issuer.hpp"
#include "issue/scheduler.hpp"
#include "plan/work_stealer.hpp"

namespace yoke::detail {

/// Issues a dynamic plan: a thread for each device takes a piece whenever the device has room for
/// one. The scheduler's lock guards it.
class WorkStealing : public std::enable_shared_from_this<WorkStealing> {
public:
    WorkStealing(Scheduler& scheduler, Executor& executor, std::shared_ptr<PlanIssuer> issuer);

    /// `threads` are by device.
    void start(std::deque<Worker>& threads);
    /// It is done once the last piece is issued, whatever a device that took none is still
    /// compiling. Throws what any of the threads did.
    [[nodiscard]] Wait await_last_piece();

    [[nodiscard]] std::vector<double> host_overheads() const { return stealer_.host_overheads(); }

private:
    using Clock = std::chrono::steady_clock;

    /// Lets threads sleep, without the scheduler's lock, until something has changed under it.
    class Signal {
    public:
        void raise();
        /// Until it is next raised, or the time is up.
        [[nodiscard]] Wait next(std::chrono::duration<double> limit);

    private:
        std::mutex mutex_;
        std::condition_variable raised_;
        std::uint64_t count_ = 0;
    };

    struct IssueThread {
        bool has_started = false;
        bool has_reserved = false;
        std::optional<Interval> taken{};  ///< And not yet issued.
        std::deque<Tasks> running{};
    };

    /// Once it is, no thread may begin to touch an array: later operations own them.
    [[nodiscard]] bool is_closed() const { return stealer_.remaining() == 0 || error_; }
    [[nodiscard]] double now() const;
    [[nodiscard]] Wait pause();
    void serve(std::size_t device);
    [[nodiscard]] Wait step(std::size_t device);
    [[nodiscard]] Wait issue_taken(std::size_t device);
    void note_oldest_ended(std::size_t device);

    Scheduler* scheduler_;
    Executor* executor_;
    std::shared_ptr<PlanIssuer> issuer_;
    WorkStealer stealer_;
    Clock::time_point start_ = Clock::now();
    std::vector<IssueThread> threads_;
    std::exception_ptr error_;
    Signal changed_;
    Signal closing_;
};

}  // namespace yoke::detail
