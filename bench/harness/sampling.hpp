#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

#include "harness/division.hpp"

namespace yoke::bench {

/// Pseudo-random bits that depend only on the seed and the index (SplitMix64's mixing).
[[nodiscard]] constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t bits = ((seed << 40U) + index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

/// The same, as a number in [0, 1).
[[nodiscard]] constexpr float random_fraction(std::uint64_t seed, std::uint64_t index) {
    return static_cast<float>(random_bits(seed, index) >> 40U) * 0x1p-24F;
}

/// One random index from each of `count` equal parts of an array, or all if it has no more.
class Sample {
public:
    Sample(std::size_t array_size, std::size_t count, std::uint64_t seed)
        : array_size_(array_size), count_(std::min(count, array_size)), seed_(seed) {}

    [[nodiscard]] std::size_t size() const { return count_; }

    [[nodiscard]] std::size_t operator[](std::size_t index) const {
        if (count_ == array_size_) return index;
        const Interval part = Interval{0, array_size_}.part(index, count_);
        return part.first + random_bits(seed_, index) % part.count;
    }

private:
    std::size_t array_size_;
    std::size_t count_;
    std::uint64_t seed_;
};

/// Calls `visit` for each index below `count`, on all cores, and passes on what it throws.
template <class Visit>
void parallel_for(std::size_t count, const Visit& visit) {
    const std::size_t threads = std::max(1U, std::thread::hardware_concurrency());
    std::vector<std::future<void>> workers;
    workers.reserve(threads);
    for (std::size_t thread = 0; thread < threads; ++thread) {
        const Interval part = Interval{0, count}.part(thread, threads);
        workers.push_back(std::async(std::launch::async, [part, &visit] {
            for (std::size_t index = part.first; index < part.end(); ++index) visit(index);
        }));
    }
    for (std::future<void>& worker : workers) worker.get();
}

}  // namespace yoke::bench
