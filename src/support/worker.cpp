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

void Worker::post(std::function<void()> chore) {
    {
        const std::lock_guard lock(mutex_);
        if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
        chores_.push_back(std::move(chore));
    }
    posted_.notify_one();
}

void Worker::run() {
    while (true) {
        std::unique_lock lock(mutex_);
        posted_.wait(lock, [&] { return stopping_ || !chores_.empty(); });
        if (chores_.empty()) return;
        const auto chore = std::move(chores_.front());
        chores_.pop_front();
        lock.unlock();
        chore();
    }
}

}  // namespace yoke::detail
