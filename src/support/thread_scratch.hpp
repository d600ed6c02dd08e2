#pragma once

#include <utility>

namespace yoke::detail {

/// A `T` that a thread borrows again and again, so that its storage is allocated once. It holds
/// whatever the last borrower left. Unlike a plain thread_local, it may be used while the thread or
/// the process is ending, and within another's scope.
template <class T>
class ThreadScratch {
public:
    ThreadScratch() : slot_(&slot()), value_(std::exchange(slot_->spare, nullptr)) {
        if (value_ != nullptr) return;
        static thread_local const Owner owner;
        value_ = new T();
    }
    ThreadScratch(const ThreadScratch&) = delete;
    ThreadScratch& operator=(const ThreadScratch&) = delete;
    ~ThreadScratch() { delete (slot_->has_ended ? value_ : std::exchange(slot_->spare, value_)); }

    T& operator*() const { return *value_; }
    T* operator->() const { return value_; }

private:
    /// It has no destructor, so it lasts as long as the thread.
    struct Slot {
        T* spare = nullptr;
        bool has_ended = false;
    };
    struct Owner {
        ~Owner() {
            delete std::exchange(slot().spare, nullptr);
            slot().has_ended = true;
        }
    };

    static Slot& slot() {
        static thread_local constinit Slot own;
        return own;
    }

    Slot* slot_;
    T* value_;
};

}  // namespace yoke::detail
