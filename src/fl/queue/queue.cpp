#include <yoke/fl/queue.hpp>

#include <memory>
#include <system_error>
#include <utility>

#include "support/fork.hpp"

namespace yoke::fl {
namespace {

Runner with_kernels(const Runtime& runtime, const std::filesystem::path& folder) {
    const Runner runner(runtime);
    std::error_code ignored;
    if (std::filesystem::exists(folder, ignored)) runner.add_kernels(folder);
    return runner;
}

Result run_to_end(const Runner& runner, const Job& job) {
    const Script script = Script::load(job.script, job.parse);
    const Result result = std::visit(
        [&](const auto& input) { return runner.run(script, input, job.seed); }, job.input);
    // A device's failure shows only to a reader, and belongs to this job.
    static_cast<void>(result.pixels().read());
    return result;
}

void run_and_deliver(const Runner& runner, const Job& job) {
    std::packaged_task<Result()> task([&] { return run_to_end(runner, job); });
    task();
    if (job.on_done) {
        job.on_done(task.get_future());
    } else {
        task.get_future().get();
    }
}

}  // namespace

QueuedRunner::QueuedRunner(const Runtime& runtime, const std::filesystem::path& kernels)
    : runner_(with_kernels(runtime, kernels)) {}

void QueuedRunner::enqueue(Job job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
}

std::size_t QueuedRunner::waiting() const {
    const std::lock_guard lock(mutex_);
    return jobs_.size();
}

std::optional<Job> QueuedRunner::take() {
    const std::lock_guard lock(mutex_);
    if (jobs_.empty()) return std::nullopt;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
}

void QueuedRunner::process() {
    std::exception_ptr unclaimed;
    while (const std::optional<Job> job = take()) {
        try {
            run_and_deliver(runner_, *job);
        } catch (...) {
            if (!unclaimed) unclaimed = std::current_exception();
        }
    }
    if (unclaimed) std::rethrow_exception(unclaimed);
}

BackgroundRunner::BackgroundRunner(std::function<void()> on_finished,
                                   const std::filesystem::path& kernels)
    : BackgroundRunner(with_kernels(Runtime(), kernels), std::move(on_finished)) {}

BackgroundRunner::BackgroundRunner(const Runner& runner, std::function<void()> on_finished)
    : queue_(runner), on_finished_(std::move(on_finished)) {}

BackgroundRunner::~BackgroundRunner() {
    if (yoke::detail::is_forked_child()) {
        // The worker is not in this process, and the ends of these two would wait for it.
        std::construct_at(&worker_);
        std::construct_at(&changed_);
        return;
    }
    {
        const std::lock_guard lock(mutex_);
        is_closing_ = true;
    }
    changed_.notify_all();
    worker_.join();
}

void BackgroundRunner::enqueue(Job job) {
    queue_.enqueue(std::move(job));
}

void BackgroundRunner::process() {
    yoke::detail::refuse_if_forked();
    const std::lock_guard lock(mutex_);
    is_draining_ = true;
    changed_.notify_all();
}

void BackgroundRunner::wait() {
    yoke::detail::refuse_if_forked();
    if (std::this_thread::get_id() == worker_.get_id()) {
        throw ArgumentError("a callback cannot wait for the background runner that calls it");
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !is_draining_ && !is_announcing_; });
    if (unclaimed_) std::rethrow_exception(std::exchange(unclaimed_, nullptr));
}

void BackgroundRunner::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return is_draining_ || is_closing_; });
        if (!is_draining_) return;
        // The last look is under the lock, so a process() that joins this drain loses no job.
        while (queue_.waiting() > 0) call_unlocked(lock, [this] { queue_.process(); });
        is_draining_ = false;
        is_announcing_ = true;
        if (on_finished_) call_unlocked(lock, on_finished_);
        is_announcing_ = false;
        changed_.notify_all();
    }
}

void BackgroundRunner::call_unlocked(std::unique_lock<std::mutex>& lock,
                                     const std::function<void()>& action) {
    std::exception_ptr failure;
    lock.unlock();
    try {
        action();
    } catch (...) {
        failure = std::current_exception();
    }
    lock.lock();
    if (!unclaimed_) unclaimed_ = failure;
}

}  // namespace yoke::fl
