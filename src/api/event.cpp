#include <yoke/event.hpp>

#include <algorithm>

#include "runtime/core.hpp"

namespace yoke {

void Event::wait() const {
    if (job_) core_->wait(*job_);
}

bool Event::done() const {
    if (!job_) return true;
    {
        const detail::Lock lock(core_->mutex);
        if (!job_->issued) return false;
    }
    core_->executor.poll();
    return std::ranges::all_of(job_->tasks, &detail::Task::done);
}

Report Event::report() const {
    if (!job_) return {};
    wait();
    std::vector<DeviceReport> figures(core_->devices.size());
    for (const detail::TaskPtr& task : job_->tasks) tally(*task, figures);
    return core_->report(*job_, std::move(figures));
}

}  // namespace yoke
