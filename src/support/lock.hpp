#pragma once

#include <mutex>

namespace yoke::detail {

using Lock = std::unique_lock<std::mutex>;

/// Releases a lock for the length of a scope.
class Unlocked {
public:
    explicit Unlocked(Lock& lock) : lock_(&lock) { lock_->unlock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked() { lock_->lock(); }

private:
    Lock* lock_;
};

}  // namespace yoke::detail
