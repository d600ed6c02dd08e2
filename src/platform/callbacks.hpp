#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

#include "support/worker.hpp"

namespace yoke::detail::platform {

/// Calls the client's callbacks, in order, on a thread that holds no lock.
class Callbacks {
public:
    void post(std::function<void()> callback);

    /// Waits briefly for those that have been posted. Some drivers call them before a wait or a
    /// release returns, and programs count on that; but one may need a lock that the caller holds.
    void catch_up();

private:
    std::mutex mutex_;
    std::condition_variable returned_;
    std::atomic<std::uint64_t> posted_ = 0;
    std::atomic<std::uint64_t> called_ = 0;  ///< It changes under the mutex.
    std::uint64_t given_up_on_ = 0;
    /// Mono does not exit while a thread lives that has once called into it.
    Worker worker_{std::chrono::milliseconds(100)};
};

}  // namespace yoke::detail::platform
