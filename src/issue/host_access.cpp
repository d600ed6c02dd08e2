#include "issue/host_access.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {

JobPtr fetch_for_host(Scheduler& scheduler, TransferManager& transfers, const ArrayPtr& array,
                      Interval bytes) {
    return scheduler.submit({{array, {}, bytes}}, [&transfers, &state = *array, bytes](Job& job) {
        state.history.host_read(bytes);
        // What is already on its way is taken first, so that no task is listed twice.
        const Region there = state.directory.current(MemoryId::host, bytes);
        job.tasks = state.directory.writers(MemoryId::host, there);
        transfers.make_current_on_host(state, bytes, job.tasks);
    });
}

void when_unused_on_host(Scheduler& scheduler, Executor& executor, const ArrayPtr& array,
                         Interval bytes, const std::function<void()>& action) {
    bool has_had_its_turn = false;
    // An eviction may add a user during any wait.
    scheduler.run([&]() -> Wait {
        if (!std::exchange(has_had_its_turn, true) && !array->deferred.empty()) {
            return [&scheduler, turn = scheduler.submit({{array}}, [](Job&) {})] {
                scheduler.await_issue(*turn);
            };
        }
        if (executor.has_pending_failure()) return [&] { scheduler.settle_failures(); };
        Tasks users = array->directory.users(MemoryId::host, bytes);
        if (!std::ranges::all_of(users, &Task::is_settled))
            return [&executor, users = std::move(users)] { executor.wait(users); };
        action();
        return {};
    });
}

Region sound_on_host(Scheduler& scheduler, const ArrayState& array, const Region& region) {
    const auto guard = scheduler.lock();
    Region sound;
    for (const Directory::Written& part :
         array.directory.current_by_writer(MemoryId::host, region)) {
        if (!part.writer || part.writer->succeeded()) sound |= part.region;
    }
    return sound;
}

std::shared_ptr<Failure> as_loss_of(const ArrayState& array, Failure& failure) {
    std::exception_ptr error = failure.deliver();
    try {
        std::rethrow_exception(error);
    } catch (const DeviceError& cause) {
        error = std::make_exception_ptr(DeviceError(
            fmt::format("an array of {} {}{} cannot be read, and may have to be overwritten, after "
                        "a failure in {}",
                        array.size / array.type.size, array.type.name(),
                        array.label ? " (" + *array.label + ")" : "", cause.what()),
            cause.code()));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is kept as it is.
    }
    return std::make_shared<Failure>(std::move(error));
}

}  // namespace yoke::detail
