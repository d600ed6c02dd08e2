#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/worker.hpp"

namespace yoke::detail {

/// Has items consumed in order on another thread, while their producer makes the next.
/// Its slots are used again and again, so an item's own storage is too.
template <class Item>
class SubmitRing {
public:
    /// `consume` is called with the mutex held, and must not throw.
    SubmitRing(std::mutex& mutex, std::function<void(const Item&)> consume)
        : mutex_(&mutex), consume_(std::move(consume)) {}

    // One thread at a time may call these two: the producer. It must not hold the mutex.

    /// Whether the consumer is ready for an item. If not, it is woken, which takes as long as many
    /// items do: the producer had better consume those itself.
    [[nodiscard]] bool is_awake() {
        if (is_awake_) return true;
        wake();
        return consumed_ < pushed_;
    }

    /// While the slots are full it sleeps, as spinning would slow a consumer that shares its core.
    void push(const Item& item) {
        if (slots_.empty()) slots_.assign(slot_count, item);
        const std::uint64_t count = pushed_.load(std::memory_order_relaxed);
        while (count - known_consumed_ == slot_count) {
            known_consumed_ = consumed_;
            if (count - known_consumed_ > slot_count / 8 * 7) std::this_thread::sleep_for(pause);
        }
        slots_[count % slot_count] = item;
        pushed_ = count + 1;
        wake();
    }

    /// Consumes what is left, on this thread. The mutex must be held.
    void catch_up() {
        for (std::uint64_t next = consumed_; next < pushed_; ++next) {
            consume_(slots_[next % slot_count]);
            consumed_.store(next + 1, std::memory_order_release);
        }
    }

private:
    static constexpr std::size_t slot_count = 1024;
    /// The consumer must take far longer than this for all the slots.
    static constexpr std::chrono::microseconds pause{500};
    static constexpr std::chrono::microseconds max_spin{100};
    static constexpr std::size_t cache_line = 64;

    /// Waking this thread costs the producer more than an item does. If it slept at every gap, the
    /// producer would stay slow enough to leave one after each item.
    [[nodiscard]] bool spin_for_more() const {
        const auto limit = std::chrono::steady_clock::now() + max_spin;
        while (consumed_ == pushed_) {
            if (std::chrono::steady_clock::now() > limit) return false;
        }
        return true;
    }

    /// Only the first call can fail, if no thread can be made.
    void wake() {
        if (!serving_ && !serving_.exchange(true)) worker_.post([this] { serve(); });
    }

    void serve() {
        do {
            is_awake_ = true;
            while (spin_for_more()) {
                const std::lock_guard lock(*mutex_);
                catch_up();
            }
            is_awake_ = false;
            serving_ = false;
        } while (consumed_ < pushed_ && !serving_.exchange(true));
    }

    std::mutex* mutex_;
    std::function<void(const Item&)> consume_;
    std::vector<Item> slots_;
    alignas(cache_line) std::atomic<std::uint64_t> pushed_ = 0;
    std::uint64_t known_consumed_ = 0;   ///< The producer's.
    std::atomic<bool> serving_ = false;  ///< Or about to.
    std::atomic<bool> is_awake_ = false;
    alignas(cache_line) std::atomic<std::uint64_t> consumed_ = 0;
    Worker worker_;
};

}  // namespace yoke::detail
