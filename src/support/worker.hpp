#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace yoke::detail {

/// A thread that runs functions in order. It starts with the first, and sleeps when there is none.
class Worker {
public:
    Worker() = default;
    /// Its thread ends once it has slept so long, and the next function starts another.
    explicit Worker(std::chrono::milliseconds max_idle) : max_idle_(max_idle) {}
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    /// Finishes the functions that are queued.
    ~Worker();

    /// The function must not throw.
    void post(std::function<void()> function);

private:
    void run();

    std::optional<std::chrono::milliseconds> max_idle_;
    std::mutex mutex_;
    std::condition_variable posted_;
    std::deque<std::function<void()>> functions_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace yoke::detail
