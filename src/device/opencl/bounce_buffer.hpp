#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail::opencl {

/// Pinned memory that small downloads land in, to be copied on when they are collected.
/// NVIDIA's driver takes 45 us longer over a read into ordinary memory unless the call blocks, and
/// a call that blocks leaves the caller nothing to do meanwhile. Any thread may use it.
class BounceBuffer {
public:
    static constexpr std::size_t size = std::size_t{512} << 10;

    /// With no memory, it takes no download.
    void attach(std::byte* pinned) { memory_ = pinned; }

    /// Calls `submit(const Download&)`, which gives a Fence, with the download or one in its place.
    template <class Submit>
    Fence submit(const Download& download, Submit submit) {
        std::byte* const landing = memory_ != nullptr ? reserve(download) : nullptr;
        if (landing == nullptr) return submit(download);
        try {
            const Fence fence = submit(Download{download.buffer, download.box, landing});
            confirm(landing, fence);
            return fence;
        } catch (...) {
            cancel(landing);
            throw;
        }
    }

    /// The command has ended, and so have those before it in its queue. If any may have failed,
    /// their bytes are dropped.
    void deliver(Fence ended, bool is_sound) {
        if (is_in_use_) copy_out(ended, is_sound);
    }

private:
    struct Entry {
        const std::byte* landing = nullptr;
        std::byte* to = nullptr;
        Region bytes;   ///< From `to`. Those that a later download is to write are left out.
        Fence fence{};  ///< At position 0 until it has been submitted.
    };

    [[nodiscard]] std::byte* reserve(const Download& download);
    void confirm(const std::byte* landing, Fence fence);
    void cancel(const std::byte* landing);
    void copy_out(Fence ended, bool is_sound);

    std::byte* memory_ = nullptr;
    std::atomic<bool> is_in_use_ = false;
    std::mutex mutex_;  ///< Guards what follows.
    std::vector<Entry> entries_;
    std::size_t used_ = 0;  ///< It is filled from the start whenever it has no entries.
};

}  // namespace yoke::detail::opencl
