#include <yoke/event.hpp>

#include <utility>

#include <yoke/error.hpp>

#include "runtime/api_scope.hpp"
#include "runtime/core.hpp"
#include "runtime/reporting.hpp"

namespace yoke {

void Event::wait() const {
    const detail::ApiScope scope;
    if (!job_) return;
    core_->scheduler.await(*job_);
    if (const auto failure = job_->first_failure()) failure->raise();
}

bool Event::done() const {
    const detail::ApiScope scope;
    return !job_ || core_->scheduler.poll(*job_);
}

double Event::progress() const {
    const detail::ApiScope scope;
    if (done()) return 1;
    core_->executor.poll();
    const auto guard = core_->scheduler.lock();
    const auto [ended, all] = job_->progress();
    return all > 0 ? ended / all : 0;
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
    return detail::with_figures(job_->describe(), core_->devices, std::move(figures));
}

}  // namespace yoke
