#include "device/opencl/bounce_buffer.hpp"

#include <algorithm>
#include <cstring>

namespace yoke::detail::opencl {
namespace {

constexpr std::size_t max_bounced_bytes = BounceBuffer::size / 2;
/// Each download looks through them all.
constexpr std::size_t max_bounced_downloads = 64;
constexpr std::size_t landing_alignment = 256;

/// The bytes that a download writes, of those `within` some offsets from `base`.
Region written_from(const std::byte* base, const Download& download, Interval within) {
    const Box& box = download.box;
    const Box written{reinterpret_cast<std::uintptr_t>(download.to), box.width, box.rows,
                      download.packed ? box.width : box.pitch};
    const auto first = reinterpret_cast<std::uintptr_t>(base);
    const Interval addresses{first + within.begin, first + within.end};
    Region offsets;
    if (!written.hull().overlaps(addresses)) return offsets;
    const Region common = Region(written) & addresses;
    for (const Interval run : common.runs()) offsets.append({run.begin - first, run.end - first});
    return offsets;
}

}  // namespace

/// Null if the download must go straight to its place.
std::byte* BounceBuffer::reserve(const Download& download) {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries_)
        entry.bytes -= written_from(entry.to, download, entry.bytes.hull());
    if (entries_.empty()) used_ = 0;
    const std::size_t width = download.box.width;
    if (download.box.rows != 1 || width > std::min(max_bounced_bytes, size - used_) ||
        entries_.size() == max_bounced_downloads)
        return nullptr;
    std::byte* const landing = memory_ + used_;
    entries_.push_back({landing, download.to, Interval{0, width}});
    used_ += divide_up(std::max<std::size_t>(width, 1), landing_alignment) * landing_alignment;
    is_in_use_ = true;
    return landing;
}

void BounceBuffer::confirm(const std::byte* landing, Fence fence) {
    const std::lock_guard lock(mutex_);
    std::ranges::find(entries_, landing, &Entry::landing)->fence = fence;
}

void BounceBuffer::cancel(const std::byte* landing) {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.landing == landing; });
}

void BounceBuffer::copy_out(Fence ended, bool is_sound) {
    const auto has_ended = [&](const Entry& entry) {
        return entry.fence.queue == ended.queue && entry.fence.position != 0 &&
               entry.fence.position <= ended.position;
    };
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_) {
        if (!is_sound || !has_ended(entry)) continue;
        for (const Interval run : entry.bytes.runs())
            std::memcpy(entry.to + run.begin, entry.landing + run.begin, run.size());
    }
    std::erase_if(entries_, has_ended);
    is_in_use_ = !entries_.empty();
}

}  // namespace yoke::detail::opencl
