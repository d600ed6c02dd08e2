#include "support/parallel_copy.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "support/bulk_copy.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{128} << 10;
/// Less is copied before a thread could wake.
constexpr std::size_t min_shared_bytes = std::size_t{1} << 20;
/// More will not stay in the caches, so it had better pass them by.
constexpr std::size_t min_streamed_bytes = std::size_t{4} << 20;

/// Arrays are often made several at a time, so helpers stay awake for the next. They do not on a
/// machine with so few cores that a kernel would miss them.
constexpr std::chrono::microseconds linger_time{500};
constexpr std::size_t min_threads_to_linger = 4;

bool is_all_zeros(std::span<const std::byte> bytes) {
    return bytes.empty() || (bytes[0] == std::byte{0} &&
                             std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace

struct ParallelCopier::Work {
    enum class Chunk : std::uint8_t { open, passed, stopped };

    std::size_t size;
    const std::function<bool(std::size_t, std::size_t)>& process;
    std::vector<std::atomic<Chunk>> chunks;
    std::atomic<std::size_t> next = 0;

    /// False if none was left.
    bool do_one() {
        const std::size_t index = next++;
        if (index >= chunks.size()) return false;
        const std::size_t begin = index * chunk_bytes;
        const bool passed = process(begin, std::min(chunk_bytes, size - begin));
        if (!passed) next = chunks.size();
        chunks[index].store(passed ? Chunk::passed : Chunk::stopped, std::memory_order_release);
        return true;
    }
};

ParallelCopier::~ParallelCopier() {
    stopping_ = true;
    ++generation_;
    generation_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
}

void ParallelCopier::serve() {
    using Clock = std::chrono::steady_clock;
    for (std::uint32_t seen = 0; !stopping_;) {
        const auto bedtime = Clock::now() + linger_time;
        while (threads_ >= min_threads_to_linger && generation_ == seen && Clock::now() < bedtime)
            continue;
        generation_.wait(seen);
        seen = generation_;
        ++busy_helpers_;
        if (Work* const work = work_) {
            while (work->do_one()) continue;
        }
        --busy_helpers_;
    }
}

std::size_t ParallelCopier::run(std::size_t size,
                                const std::function<bool(std::size_t, std::size_t)>& process,
                                const std::function<void(std::size_t)>& progress) {
    using Chunk = Work::Chunk;
    Work work{size, process,
              std::vector<std::atomic<Chunk>>((size + chunk_bytes - 1) / chunk_bytes)};
    std::unique_lock lock(in_use_, std::defer_lock);
    if (size >= min_shared_bytes && lock.try_lock()) {
        while (helpers_.size() + 1 < threads_) helpers_.emplace_back([this] { serve(); });
        work_ = &work;
        ++generation_;
        generation_.notify_all();
    }
    std::size_t passed = 0;
    const auto passed_bytes = [&] {
        while (passed < work.chunks.size() && work.chunks[passed] == Chunk::passed) ++passed;
        return std::min(size, passed * chunk_bytes);
    };
    while (work.do_one()) {
        if (progress) progress(passed_bytes());
    }
    if (lock.owns_lock()) {
        work_ = nullptr;
        // Each has at most one chunk left.
        while (busy_helpers_ > 0) std::this_thread::yield();
    }
    return passed_bytes();
}

void ParallelCopier::copy(std::byte* to, std::span<const std::byte> from,
                          const std::function<void(std::size_t)>& progress) {
    const auto copy_chunk = [&](std::size_t at, std::size_t size) {
        if (from.size() >= min_streamed_bytes) {
            bulk_copy(to + at, from.data() + at, size);
        } else {
            std::memcpy(to + at, from.data() + at, size);
        }
        return true;
    };
    (void)run(from.size(), copy_chunk, progress);
}

void ParallelCopier::stream(std::span<const HostCopy> runs) {
    if (threads_ == 1) {
        for (const HostCopy& each : runs) bulk_copy(each.to, each.from, each.size);
        return;
    }
    std::vector<std::size_t> ends;  // Of the runs, laid end to end.
    ends.reserve(runs.size());
    std::size_t total = 0;
    for (const HostCopy& each : runs) ends.push_back(total += each.size);
    const auto copy_chunk = [&](std::size_t at, std::size_t size) {
        auto r = static_cast<std::size_t>(std::ranges::upper_bound(ends, at) - ends.begin());
        for (const std::size_t end = at + size; at < end; at = ends[r++]) {
            const std::size_t skipped = runs[r].size - (ends[r] - at);
            bulk_copy(runs[r].to + skipped, runs[r].from + skipped, std::min(end, ends[r]) - at);
        }
        return true;
    };
    (void)run(total, copy_chunk, {});
}

std::size_t ParallelCopier::leading_zeros(std::span<const std::byte> bytes) {
    // Most data shows at once that it is not zeros, and no thread need wake for that.
    if (!is_all_zeros(bytes.first(std::min(chunk_bytes, bytes.size())))) return 0;
    return run(
        bytes.size(),
        [&](std::size_t at, std::size_t size) { return is_all_zeros(bytes.subspan(at, size)); },
        {});
}

}  // namespace yoke::detail
