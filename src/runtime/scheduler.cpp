#include "runtime/scheduler.hpp"

#include <algorithm>

#include <yoke/error.hpp>

namespace yoke::detail {

bool Scheduler::attempt(Operation& operation, Job& job, Lock* lock) {
    try {
        executor_->poll();
        for (const Operation::Use& use : operation.uses) use.array->directory.tidy();
        if (!operation.issue(lock)) return false;
    } catch (const Error&) {
        job.failure = std::make_shared<Failure>(std::current_exception());
    } catch (const std::exception& error) {
        job.failure = std::make_shared<Failure>(std::make_exception_ptr(Error(error.what())));
    }
    if (job.failure) {
        executor_->note(job.failure);
        for (const Operation::Use& use : operation.uses) {
            mover_->lose(*use.array, use.written, job.failure);
        }
    }
    job.issued = true;
    return true;
}

void Scheduler::submit(Operation operation, const std::shared_ptr<Job>& job) {
    const bool in_turn = std::ranges::all_of(
        operation.uses, [](const Operation::Use& use) { return use.array->deferred == 0; });
    if (in_turn && attempt(operation, *job, nullptr)) return;

    for (const Operation::Use& use : operation.uses) {
        ++use.array->deferred;
        use.array->awaited = {};
    }
    ++deferred_count_;
    worker_.post([this, job, waiting = std::move(operation)]() mutable {
        Lock lock(*mutex_);
        attempt(waiting, *job, &lock);
        for (const Operation::Use& use : waiting.uses) --use.array->deferred;
        ++resumed_count_;
        issued_.notify_all();
    });
}

void Scheduler::wait_until_issued(Lock& lock, const Job& job) {
    issued_.wait(lock, [&] { return job.issued; });
}

void Scheduler::flush(Lock& lock) {
    issued_.wait(lock, [&, count = deferred_count_] { return resumed_count_ >= count; });
}

}  // namespace yoke::detail
