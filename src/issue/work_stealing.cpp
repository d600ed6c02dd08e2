#include "issue/work_stealing.hpp"

#include <algorithm>

#include "issue/workload.hpp"

namespace yoke::detail {

void WorkStealing::Signal::raise() {
    const std::lock_guard lock(mutex_);
    ++count_;
    raised_.notify_all();
}

Wait WorkStealing::Signal::next(std::chrono::duration<double> limit) {
    const std::lock_guard lock(mutex_);
    return [this, limit, seen = count_] {
        std::unique_lock waiting(mutex_);
        raised_.wait_for(waiting, limit, [&] { return count_ != seen; });
    };
}

WorkStealing::WorkStealing(Scheduler& scheduler, Executor& executor,
                           std::shared_ptr<PlanIssuer> issuer)
    : scheduler_(&scheduler),
      executor_(&executor),
      issuer_(std::move(issuer)),
      stealer_(issuer_->plan()),
      threads_(issuer_->plan().parts.size()) {}

void WorkStealing::start(std::deque<Worker>& threads) {
    for (std::size_t device = 0; device < threads_.size(); ++device) {
        if (issuer_->plan().parts[device].max_piece == 0) continue;
        threads[device].post([self = shared_from_this(), device] { self->serve(device); });
    }
}

Wait WorkStealing::await_last_piece() {
    const auto has_taken = [](const IssueThread& thread) { return thread.taken.has_value(); };
    if (!is_closed() || std::ranges::any_of(threads_, has_taken))
        return closing_.next(std::chrono::minutes(1));
    if (error_) std::rethrow_exception(error_);
    return {};
}

double WorkStealing::now() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
}

/// Time alone can change the stealer's mind, since a device that is late looks slower.
Wait WorkStealing::pause() {
    return changed_.next(std::chrono::duration<double>(std::max(1e-3, now() / 16)));
}

void WorkStealing::serve(std::size_t device) {
    try {
        scheduler_->run([&] { return step(device); });
    } catch (const std::exception&) {
        const auto guard = scheduler_->lock();
        if (!error_) error_ = std::current_exception();
        threads_[device].taken.reset();
    }
    closing_.raise();
    changed_.raise();
}

Wait WorkStealing::issue_taken(std::size_t device) {
    IssueThread& own = threads_[device];
    // Room is made for the whole share at once, so that it does not grow piece by piece.
    const Interval share = issuer_->plan().parts[device].units;
    if (!own.has_reserved && share.contains(*own.taken)) {
        if (Wait wait = issuer_->reserve(device, share)) return wait;
    }
    own.has_reserved = true;
    Tasks tasks;
    if (Wait wait = issuer_->issue(device, *own.taken, tasks)) return wait;
    own.running.push_back(std::move(tasks));
    own.taken.reset();
    return {};
}

/// The time of a piece's slowest stage is what it adds to a run of them.
void WorkStealing::note_oldest_ended(std::size_t device) {
    std::deque<Tasks>& running = threads_[device].running;
    const Sample sample = samples_of(running.front(), threads_.size())[device];
    running.pop_front();
    stealer_.finish(
        device, std::max({sample.upload_seconds, sample.kernel_seconds, sample.download_seconds}),
        now());
    changed_.raise();
}

Wait WorkStealing::step(std::size_t device) {
    IssueThread& own = threads_[device];
    if (!own.has_started && !is_closed()) {
        if (!stealer_.wants(device, now())) return pause();
        own.has_started = true;
        if (Wait wait = issuer_->build_ahead(device)) return wait;
    }
    while (true) {
        if (own.taken) {
            if (Wait wait = issue_taken(device)) return wait;
        }
        if (is_closed()) return {};
        if (!own.running.empty() && std::ranges::all_of(own.running.front(), &Task::done)) {
            note_oldest_ended(device);
            continue;
        }
        own.taken = stealer_.next(device, now());
        if (own.taken) continue;
        if (own.running.empty()) return pause();
        return [executor = executor_, oldest = own.running.front()] { executor->wait(oldest); };
    }
}

}  // namespace yoke::detail
