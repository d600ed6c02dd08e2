#include <yoke/event.hpp>

#include "runtime/core.hpp"

namespace yoke {

void Event::wait() const {
    if (job_) core_->wait(*job_);
}

bool Event::done() const {
    if (!job_) return true;
    core_->executor.poll();
    const detail::Lock lock(core_->mutex);
    return job_->done();
}

Report Event::report() const {
    if (!job_) return {};
    wait();
    std::vector<DeviceReport> figures(core_->devices.size());
    job_->tally(figures);
    return core_->report(job_->account.get(), std::move(figures));
}

}  // namespace yoke
