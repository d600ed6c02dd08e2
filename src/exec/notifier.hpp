#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <thread>

#include "exec/job.hpp"

namespace yoke::detail {

/// Calls the user's functions as their jobs end, on a thread that sleeps while there are none.
///
/// It polls: a driver's own callback may come on any thread or not at all, and a blocking wait for
/// one job would hold up the others'. A function may own the runtime's last handle, so the notifier
/// may end on its own thread.
class Notifier {
public:
    using Callback = std::function<void(std::exception_ptr)>;

    /// `has_ended` must not block. `report` takes what a callback throws.
    Notifier(std::function<bool(const Job&)> has_ended,
             std::function<void(std::exception_ptr)> report);
    Notifier(const Notifier&) = delete;
    Notifier& operator=(const Notifier&) = delete;
    /// Waits for every callback.
    ~Notifier();

    void add(JobPtr job, Callback callback);

    /// Blocks until there are no callbacks left, and says whether there were any. Within a callback
    /// it does nothing.
    bool drain();

private:
    struct State;

    std::shared_ptr<State> state_;
    std::thread thread_;
};

}  // namespace yoke::detail
