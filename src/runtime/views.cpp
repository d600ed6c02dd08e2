#include "runtime/views.hpp"

#include <algorithm>

#include <yoke/error.hpp>

#include "issue/host_access.hpp"
#include "runtime/arrays.hpp"
#include "support/fork.hpp"
#include "support/recycling.hpp"

namespace yoke::detail {
namespace {

class ViewHold {
public:
    /// The scheduler's lock must be held, but not when this ends.
    ViewHold(std::shared_ptr<ArrayHandle> handle, ArrayState::LiveView view)
        : handle_(std::move(handle)),
          array_(handle_->state()),
          entry_(array_->views.insert(array_->views.end(), view)) {}
    ViewHold(const ViewHold&) = delete;
    ViewHold& operator=(const ViewHold&) = delete;

    ~ViewHold() {
        if (is_forked_child()) return;
        const auto guard = core_of(*handle_)->scheduler.lock();
        array_->views.erase(entry_);
    }

    [[nodiscard]] const ArrayPtr& array() const { return array_; }

private:
    std::shared_ptr<ArrayHandle> handle_;
    ArrayPtr array_;
    std::list<ArrayState::LiveView>::iterator entry_;
};

/// Starts the bytes on their way to the host. It gives a job, or else the tasks for `arrival`.
JobPtr start_reading(Core& core, const ArrayPtr& array, Interval bytes, Job& arrival) {
    core.tracker.tidy(*array);
    if (!array->deferred.empty() || !array->directory.is_current(MemoryId::host, bytes))
        return fetch_for_host(core.scheduler, core.transfers, array, bytes);
    // They are there, or on their way, so there is nothing to schedule.
    array->history.host_read(bytes);
    arrival.tasks = array->directory.writers(MemoryId::host, bytes);
    arrival.issued = true;
    return nullptr;
}

/// Blocks until they are valid there, or throws why they are not.
void finish_reading(Scheduler& scheduler, const ArrayState& array, Interval bytes, const Job& job) {
    scheduler.await(job);
    const auto failure = job.first_failure();
    // They may have been restored, if the work that failed was not to write them.
    if (!failure || sound_on_host(scheduler, array, bytes).contains(bytes)) return;
    const auto guard = scheduler.lock();
    as_loss_of(array, *failure)->raise();
}

}  // namespace

void require_writable(const ArrayShape& array) {
    if (array.read_only) throw ArgumentError("the array wraps const memory, so it is read-only");
}

Mapping map_view(const std::shared_ptr<ArrayHandle>& handle, ViewMode mode, std::uint64_t first,
                 std::uint64_t count) {
    Core& core = *core_of(*handle);
    const bool writes = mode != ViewMode::read;
    std::shared_ptr<ViewHold> hold;
    Interval bytes;
    std::byte* data = nullptr;
    Job arrival;
    JobPtr fetch;
    {
        const auto guard = core.scheduler.lock();
        const ArrayPtr& array = handle->state();
        bytes = bytes_of_elements(*handle, first, count);
        if (writes) require_writable(*array);
        if (bytes.empty()) return {};
        if (std::ranges::any_of(array->views, &ArrayState::LiveView::is_external))
            throw ArgumentError("the array is lent to OpenCL code; let the loan end first");
        data = array->host_data() + bytes.begin;
        hold = make_recycled<ViewHold>(handle, ArrayState::LiveView{bytes, writes});
        if (mode != ViewMode::overwrite) fetch = start_reading(core, array, bytes, arrival);
    }
    ArrayState& array = *hold->array();
    if (fetch || !arrival.tasks.empty())
        finish_reading(core.scheduler, array, bytes, fetch ? *fetch : arrival);
    if (writes) {
        const auto claim = [&] {
            core.tracker.claim_on_host(array, bytes);
            if (bytes.size() > array.size / 4) array.history.host_wrote();
        };
        when_unused_on_host(core.scheduler, core.executor, hold->array(), bytes, std::ref(claim));
    }
    return {data, bytes.size(), std::move(hold)};
}

}  // namespace yoke::detail
