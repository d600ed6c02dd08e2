#include "support/worker.hpp"

#include <utility>

namespace yoke::detail {

Worker::~Worker() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    posted_.notify_one();
    if (thread_.joinable()) thread_.join();
}

void Worker::post(std::function<void()> function) {
    {
        const std::lock_guard lock(mutex_);
        if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
        functions_.push_back(std::move(function));
    }
    posted_.notify_one();
}

void Worker::run() {
    while (true) {
        std::unique_lock lock(mutex_);
        const auto is_wanted = [&] { return stopping_ || !functions_.empty(); };
        if (max_idle_ && !posted_.wait_for(lock, *max_idle_, is_wanted)) return thread_.detach();
        posted_.wait(lock, is_wanted);
        if (functions_.empty()) return;
        const auto function = std::move(functions_.front());
        functions_.pop_front();
        lock.unlock();
        function();
    }
}

}  // namespace yoke::detail
