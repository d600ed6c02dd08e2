#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace yoke::detail {

struct HostCopy {
    std::byte* to = nullptr;
    const std::byte* from = nullptr;
    std::size_t size = 0;
};

/// Goes through large blocks of memory on several threads, the caller's among them, since one core
/// has only a part of the machine's bandwidth. Any thread may use it.
class ParallelCopier {
public:
    /// `threads` counts the caller. The others start when they are first needed.
    explicit ParallelCopier(std::size_t threads) : threads_(threads) {}
    ParallelCopier(const ParallelCopier&) = delete;
    ParallelCopier& operator=(const ParallelCopier&) = delete;
    ~ParallelCopier();

    /// Now and then it calls `progress`, on the caller's thread, with how many bytes at the start
    /// are in place. That must not throw.
    void copy(std::byte* to, std::span<const std::byte> from,
              const std::function<void(std::size_t)>& progress = {});

    /// Copies runs that will not be read again soon, past the caches.
    void stream(std::span<const HostCopy> runs);

    /// The length of a start of the bytes that is all zeros: all of them, or whole chunks.
    [[nodiscard]] std::size_t leading_zeros(std::span<const std::byte> bytes);

private:
    struct Work;

    /// Calls `process` with each chunk until it gives false. Returns where the first such begins.
    std::size_t run(std::size_t size, const std::function<bool(std::size_t, std::size_t)>& process,
                    const std::function<void(std::size_t)>& progress);
    void serve();

    const std::size_t threads_;
    std::mutex in_use_;  ///< A caller that finds it taken works alone.
    std::atomic<Work*> work_ = nullptr;
    std::atomic<std::uint32_t> generation_ = 0;  ///< Counts calls; the helpers sleep on it.
    std::atomic<std::size_t> busy_helpers_ = 0;
    std::atomic<bool> stopping_ = false;
    std::vector<std::thread> helpers_;
};

}  // namespace yoke::detail
