#pragma once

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

    /// Waits, then says what the work did. Results that a later read() fetches are counted in
    /// Runtime::report() only.
    [[nodiscard]] Report report() const;

private:
    friend struct detail::Internals;

    std::shared_ptr<detail::Core> core_;
    std::shared_ptr<detail::Job> job_;
};

}  // namespace yoke
