#include "platform/callbacks.hpp"

#include <chrono>

namespace yoke::detail::platform {
namespace {

constexpr std::chrono::milliseconds max_wait_for_callbacks{20};

thread_local bool is_callback_thread = false;

}  // namespace

void Callbacks::post(std::function<void()> callback) {
    ++posted_;
    worker_.post([this, callback = std::move(callback)] {
        is_callback_thread = true;
        callback();
        const std::lock_guard lock(mutex_);
        ++called_;
        returned_.notify_all();
    });
}

void Callbacks::catch_up() {
    const std::uint64_t due = posted_;
    if (called_ >= due || is_callback_thread) return;
    std::unique_lock lock(mutex_);
    // One that was given up on is not waited for again.
    if (called_ < given_up_on_) return;
    if (!returned_.wait_for(lock, max_wait_for_callbacks, [&] { return called_ >= due; }))
        given_up_on_ = called_ + 1;
}

}  // namespace yoke::detail::platform
