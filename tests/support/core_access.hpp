#pragma once

// For tests that reach behind the public handles.

#include <future>

#include "memory/array_handle.hpp"
#include "prepare/footprints.hpp"
#include "runtime/core.hpp"
#include "runtime/kernel_handle.hpp"
#include "support/internals.hpp"

namespace yoke::test {

[[nodiscard]] inline detail::Core& core_of(const Runtime& runtime) {
    return detail::Internals::core(runtime);
}

[[nodiscard]] inline detail::ArrayPtr state_of(const AnyArray& array) {
    return detail::Internals::handle(array)->state();
}

/// Parameters that are given no argument stay unbound.
[[nodiscard]] inline detail::BoundLaunch bound_launch(const Kernel& kernel, const Range& range,
                                                      const std::vector<Argument>& arguments) {
    return detail::Internals::handle(detail::Internals::bind(kernel, arguments))->over(range);
}

/// Whether a launch that has ended, or any like it, was analysed. Its report would do that.
[[nodiscard]] inline bool was_analysed(const Event& launch) {
    return detail::find_analysis(detail::launch_of(*detail::Internals::job(launch))) != nullptr;
}

/// A host task that seems to write an array, and so holds later work on it back until it is ended.
class BlockingWriter {
public:
    BlockingWriter(const Runtime& runtime, const AnyArray& array) {
        detail::Core& core = core_of(runtime);
        core.scheduler.flush();
        const auto guard = core.scheduler.lock();
        detail::ArrayState& state = *state_of(array);
        detail::Tasks tasks;
        core.transfers.make_current_on_host(state, state.all(), tasks);
        core.tracker.submit(
            core.executor.host_task([ended = ended_.get_future().share()] { ended.wait(); },
                                    &core.executor.add_host_lane()),
            std::array{detail::ArrayAccess::on_host(state, {}, state.all())}, tasks);
    }

    /// Its destructor does this too.
    void end() { ended_.set_value(); }

private:
    std::promise<void> ended_;
};

}  // namespace yoke::test
