#pragma once

#include <exception>
#include <functional>
#include <memory>

#include <yoke/report.hpp>

namespace yoke {

namespace detail {
struct Core;
struct Job;
struct Internals;
}  // namespace detail

/// Queued work: a launch, a fill, a copy or a prefetch. Dropping it does not cancel the work.
class Event {
public:
    /// An event that is already done.
    Event() = default;

    /// Blocks until the work has ended, and throws if it, or what it read from, failed.
    void wait() const;

    /// Whether wait() would return or throw at once.
    [[nodiscard]] bool done() const;

    /// The fraction of its work-items that have been run, which is 1 once it is done(). It moves as
    /// each piece of a launch ends. It never waits for the work.
    [[nodiscard]] double progress() const;

    /// Has `callback` called once the work has ended, with null or with what wait() would throw.
    /// Callbacks run one at a time on a thread of the runtime's, and may call yoke. What one throws
    /// goes to Runtime::wait(). For an event that was made empty it is called here and now.
    void on_done(std::function<void(std::exception_ptr)> callback) const;

    /// Waits, then says what the work did. Results that a later read() fetches are counted in
    /// Runtime::report() only.
    [[nodiscard]] Report report() const;

private:
    friend struct detail::Internals;

    std::shared_ptr<detail::Core> core_;
    std::shared_ptr<detail::Job> job_;
};

}  // namespace yoke
