#include "exec/notifier.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <utility>

namespace yoke::detail {
namespace {

/// The pause between looks grows with the wait, so a callback is late by a small part of that.
constexpr std::chrono::microseconds min_pause{20};
constexpr std::chrono::microseconds max_pause{1000};

}  // namespace

struct Notifier::State {
    struct Entry {
        JobPtr job;
        Callback callback;
    };

    State(std::function<bool(const Job&)> test, std::function<void(std::exception_ptr)> sink)
        : has_ended(std::move(test)), report(std::move(sink)) {}

    /// Calls those of `watched` whose jobs have ended, and says whether there were any.
    bool call_ready() {
        std::list<Entry> ready;
        for (auto entry = watched.begin(); entry != watched.end();) {
            const auto here = entry++;
            if (has_ended(*here->job)) ready.splice(ready.end(), watched, here);
        }
        for (const Entry& entry : ready) {
            const auto failure = entry.job->first_failure();
            try {
                entry.callback(failure ? failure->error() : nullptr);
            } catch (...) {
                report(std::current_exception());
            }
        }
        // The runtime may end with the callbacks, so that comes after the last use of it.
        const std::size_t called = ready.size();
        ready.clear();
        const std::lock_guard lock(mutex);
        open -= called;
        changed.notify_all();
        return called > 0;
    }

    /// Until it is stopped, and has nothing left to watch.
    void run() {
        auto pause = min_pause;
        std::unique_lock lock(mutex);
        while (true) {
            if (watched.empty()) changed.wait(lock, [&] { return stopping || !added.empty(); });
            watched.splice(watched.end(), added);
            if (watched.empty()) return;
            lock.unlock();
            pause = call_ready() ? min_pause : std::min(max_pause, pause + pause / 8);
            lock.lock();
            if (!watched.empty()) changed.wait_for(lock, pause, [&] { return !added.empty(); });
        }
    }

    std::function<bool(const Job&)> has_ended;
    std::function<void(std::exception_ptr)> report;
    std::list<Entry> watched;  ///< The thread's own.

    std::mutex mutex;  ///< Guards what follows, and the notifier's `thread_`.
    std::condition_variable changed;
    std::list<Entry> added;
    std::size_t open = 0;  ///< Added, and not yet called and destroyed.
    bool stopping = false;
};

Notifier::Notifier(std::function<bool(const Job&)> has_ended,
                   std::function<void(std::exception_ptr)> report)
    : state_(std::make_shared<State>(std::move(has_ended), std::move(report))) {}

Notifier::~Notifier() {
    {
        const std::lock_guard lock(state_->mutex);
        state_->stopping = true;
    }
    state_->changed.notify_all();
    if (thread_.get_id() == std::this_thread::get_id()) {
        state_->run();
        thread_.detach();
    } else if (thread_.joinable()) {
        thread_.join();
    }
}

void Notifier::add(JobPtr job, Callback callback) {
    const std::lock_guard lock(state_->mutex);
    if (!thread_.joinable()) thread_ = std::thread([state = state_] { state->run(); });
    state_->added.push_back({std::move(job), std::move(callback)});
    ++state_->open;
    state_->changed.notify_all();
}

bool Notifier::drain() {
    std::unique_lock lock(state_->mutex);
    if (state_->open == 0 || thread_.get_id() == std::this_thread::get_id()) return false;
    state_->changed.wait(lock, [&] { return state_->open == 0; });
    return true;
}

}  // namespace yoke::detail
