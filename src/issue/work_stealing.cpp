#include "issue/work_stealing.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <utility>

#include "plan/work_stealer.hpp"

namespace yoke::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// What the feeders of one launch share. The runtime's mutex guards it.
class Table {
public:
    Table(Core& core, std::shared_ptr<Issuer> issuer)
        : core_(&core), issuer_(std::move(issuer)), stealer_(issuer_->plan()) {}

    void feed(std::size_t device) {
        Lock lock(core_->mutex);
        try {
            if (await_invitation(device, lock)) issuer_->compile_ahead(device, lock);
            take_pieces(device, lock);
        } catch (...) {
            if (!error_) error_ = std::current_exception();
        }
        if (closed()) over_.notify_all();
        changed_.notify_all();
    }

    std::vector<double> wait(Lock& lock) {
        over_.wait(lock, [&] { return closed() && preparing_ == 0; });
        if (error_) std::rethrow_exception(error_);
        return stealer_.stretches();
    }

private:
    /// Once it is, no feeder may begin to touch an array: later operations own them.
    [[nodiscard]] bool closed() const { return stealer_.remaining() == 0 || error_; }

    [[nodiscard]] double now() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }

    /// Time alone can change the dealer's mind, since a device that is late looks slower.
    void pause(Lock& lock) {
        changed_.wait_for(lock, std::chrono::duration<double>(std::max(1e-3, now() / 16)));
    }

    bool await_invitation(std::size_t device, Lock& lock) {
        while (!closed() && !stealer_.wants(device, now())) pause(lock);
        return !closed();
    }

    Tasks issue(std::size_t device, Interval units, bool is_first, Lock& lock) {
        ++preparing_;
        Tasks tasks;
        try {
            // Room is made for the whole share at once, so that it does not grow piece by piece.
            const Interval share = issuer_->plan().parts[device].units;
            if (is_first && share.contains(units)) issuer_->prepare(device, share, &lock);
            tasks = issuer_->issue(device, units, &lock);
        } catch (...) {
            --preparing_;
            throw;
        }
        --preparing_;
        return tasks;
    }

    void take_pieces(std::size_t device, Lock& lock) {
        std::deque<Tasks> running;
        for (bool is_first = true; !closed();) {
            if (const auto units = stealer_.next(device, now())) {
                running.push_back(issue(device, *units, std::exchange(is_first, false), lock));
            } else if (running.empty()) {
                pause(lock);
            } else {
                const double busy = await_piece(device, running.front(), lock);
                running.pop_front();
                stealer_.finish(device, busy, now());
                changed_.notify_all();
            }
        }
    }

    /// Gives the time of its slowest stage, which is what the piece adds to a run of them.
    double await_piece(std::size_t device, const Tasks& tasks, Lock& lock) const {
        const Unlocked unlocked(lock);
        core_->executor.wait(tasks);
        const Sample sample = samples_of(tasks, core_->backends.size())[device];
        return std::max({sample.upload_seconds, sample.kernel_seconds, sample.download_seconds});
    }

    Core* core_;
    std::shared_ptr<Issuer> issuer_;
    WorkStealer stealer_;
    Clock::time_point start_ = Clock::now();
    std::condition_variable changed_;
    std::condition_variable over_;
    std::size_t preparing_ = 0;  ///< Pieces that are taken, and not yet issued.
    std::exception_ptr error_;
};

}  // namespace

std::vector<double> deal(Core& core, const std::shared_ptr<Issuer>& issuer, Lock& lock) {
    const auto table = std::make_shared<Table>(core, issuer);
    for (std::size_t device = 0; device < core.feeders.size(); ++device) {
        if (issuer->plan().parts[device].max_piece == 0) continue;
        core.feeders[device].post([table, device] { table->feed(device); });
    }
    return table->wait(lock);
}

}  // namespace yoke::detail
