#include "issue/scheduler.hpp"

#include <algorithm>

#include <yoke/error.hpp>

namespace yoke::detail {

namespace {

bool is_in_turn(const Operation::Use& use) {
    return std::ranges::none_of(use.array->deferred, [&](const std::shared_ptr<Deferred>& earlier) {
        return std::ranges::any_of(earlier->operation.uses, [&](const Operation::Use& other) {
            return other.array == use.array && (!use.only_reads || !other.written.empty()) &&
                   (!use.fetched || !(other.written & *use.fetched).empty());
        });
    });
}

bool is_first(const std::shared_ptr<Deferred>& deferred) {
    return std::ranges::all_of(deferred->operation.uses, [&](const Operation::Use& use) {
        return use.array->deferred.front() == deferred;
    });
}

}  // namespace

bool Scheduler::attempt(Operation& operation, Job& job, Lock* lock) {
    if (lock == nullptr) return !paused_ && issue(operation, job, nullptr);
    issued_.wait(*lock, [&] { return !paused_; });
    ++issuing_;
    issue(operation, job, lock);
    --issuing_;
    return true;
}

bool Scheduler::issue(Operation& operation, Job& job, Lock* lock) {
    try {
        if (abandoned_) throw Error("the work was abandoned, as an exception ended its runtime");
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
            transfers_->lose(*use.array, use.written, job.failure, job.tasks);
        }
    }
    job.issued = true;
    return true;
}

void Scheduler::submit(Operation operation, const std::shared_ptr<Job>& job) {
    backlog_->add(job);
    if (std::ranges::all_of(operation.uses, is_in_turn) && attempt(operation, *job, nullptr))
        return;
    resume_if_first(defer(std::move(operation), job));
}

std::shared_ptr<Deferred> Scheduler::hold(Operation operation, const JobPtr& job) {
    backlog_->add(job);
    auto deferred = defer(std::move(operation), job);
    deferred->held = true;
    return deferred;
}

void Scheduler::release(const std::shared_ptr<Deferred>& deferred) {
    deferred->held = false;
    if (is_first(deferred) && attempt(deferred->operation, *deferred->job, nullptr))
        return finish(*deferred);
    resume_if_first(deferred);
}

std::shared_ptr<Deferred> Scheduler::defer(Operation operation, const JobPtr& job) {
    auto deferred = std::make_shared<Deferred>(Deferred{std::move(operation), job, ++serial_});
    unissued_.insert(deferred->serial);
    for (const Operation::Use& use : deferred->operation.uses) {
        use.array->deferred.push_back(deferred);
        use.array->awaited = use.fetched.value_or(Interval{});
    }
    return deferred;
}

void Scheduler::resume_if_first(const std::shared_ptr<Deferred>& deferred) {
    if (deferred->held || deferred->resumed || !is_first(deferred)) return;
    deferred->resumed = true;
    Thread& thread = *std::ranges::min_element(threads_, {}, &Thread::load);
    ++thread.load;
    thread.worker.post([this, &thread, deferred] {
        Lock lock(*mutex_);
        attempt(deferred->operation, *deferred->job, &lock);
        --thread.load;
        finish(*deferred);
    });
}

void Scheduler::finish(const Deferred& deferred) {
    for (const Operation::Use& use : deferred.operation.uses) use.array->deferred.pop_front();
    for (const Operation::Use& use : deferred.operation.uses) {
        if (!use.array->deferred.empty()) resume_if_first(use.array->deferred.front());
    }
    unissued_.erase(deferred.serial);
    issued_.notify_all();
}

void Scheduler::pause(Lock& lock) {
    paused_ = true;
    issued_.wait(lock, [&] { return issuing_ == 0; });
}

void Scheduler::resume() {
    paused_ = false;
    issued_.notify_all();
}

void Scheduler::wait_until_issued(Lock& lock, const Job& job) {
    issued_.wait(lock, [&] { return job.issued; });
}

void Scheduler::flush(Lock& lock) {
    issued_.wait(lock,
                 [&, last = serial_] { return unissued_.empty() || *unissued_.begin() > last; });
}

}  // namespace yoke::detail
