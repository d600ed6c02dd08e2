#include <yoke/event.hpp>

#include <utility>

#include <yoke/error.hpp>

#include "runtime/api_scope.hpp"
#include "runtime/core.hpp"

namespace yoke {

void Event::wait() const {
    const detail::ApiScope scope;
    if (job_) core_->wait(*job_);
}

bool Event::done() const {
    const detail::ApiScope scope;
    return !job_ || core_->poll(*job_);
}

void Event::on_done(std::function<void(std::exception_ptr)> callback) const {
    const detail::ApiScope scope;
    if (!callback) throw ArgumentError("the callback of on_done() is empty");
    if (!job_) return callback(nullptr);
    core_->notifier.add(job_, std::move(callback));
}

Report Event::report() const {
    const detail::ApiScope scope;
    if (!job_) return {};
    wait();
    std::vector<DeviceReport> figures(core_->devices.size());
    job_->tally(figures);
    if (!job_->last_launch) return core_->report(job_->account.get(), std::move(figures));
    detail::LaunchReason account = *job_->account;
    account.reason += job_->last_launch->account->reason;
    return core_->report(&account, std::move(figures));
}

}  // namespace yoke
