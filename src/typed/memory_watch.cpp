#include "typed/memory_watch.hpp"

#include <algorithm>
#include <utility>

// Null unless the program has AddressSanitizer.
extern "C" [[gnu::weak]] int __asan_address_is_poisoned(const volatile void* address);
extern "C" [[gnu::weak]] void* __asan_get_current_fake_stack();

namespace yoke::detail {

bool has_address_sanitizer() {
    return __asan_address_is_poisoned != nullptr;
}

bool is_marked_dead(Word address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* const pointer = reinterpret_cast<const void*>(address);
    return has_address_sanitizer() && __asan_address_is_poisoned(pointer) != 0;
}

MemoryWatch::MemoryWatch(std::vector<MemoryRange> ranges, std::vector<MemoryRange> ignored)
    : ranges_(std::move(ranges)), ignored_(std::move(ignored)) {
    std::size_t words = 0;
    for (const MemoryRange& range : ranges_) words += range.words();
    before_.resize(words);
    now_.resize(words);
    constexpr std::size_t max_changes = 1 << 18;
    changes_.reserve(std::min(4 * words, max_changes));
    const auto ignore = [&]<class T>(const T* first, std::size_t count) {
        ignored_.push_back(MemoryRange::of(reinterpret_cast<Word>(first), count * sizeof(T)));
    };
    ignore(this, 1);
    ignore(before_.data(), words);
    ignore(now_.data(), words);
    ignore(changes_.data(), changes_.capacity());
}

/// It is unchecked, and its loop calls nothing that is checked, so it takes none of those frames.
[[gnu::no_sanitize("address")]] void MemoryWatch::forget_dead_memory() {
    if (!has_address_sanitizer()) return;
    // Its list of those frames comes before them, and changes with every call.
    constexpr Word frame_list_bytes = 4096 + 32768;
    const Word frame_list = reinterpret_cast<Word>(__asan_get_current_fake_stack());
    Change* const all = changes_.data();
    std::size_t kept = 0;
    for (std::size_t k = 0, count = changes_.size(); k < count; ++k) {
        if (all[k].address - frame_list < frame_list_bytes) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (__asan_address_is_poisoned(reinterpret_cast<const void*>(all[k].address)) == 0)
            all[kept++] = all[k];
    }
    changes_.resize(kept);
}

bool MemoryWatch::is_ignored(Word address) const {
    return std::ranges::any_of(ignored_,
                               [&](const MemoryRange& range) { return range.contains(address); });
}

bool MemoryWatch::look() {
    read_memory(ranges_, now_);
    bool has_changed = false;
    std::size_t start = 0;
    for (const MemoryRange& range : ranges_) {
        const Word* const before = before_.data() + start;
        const Word* const now = now_.data() + start;
        start += range.words();
        if (std::equal(before, before + range.words(), now)) continue;
        for (std::size_t k = 0; k < range.words(); ++k) {
            const Word address = range.begin + k * sizeof(Word);
            if (before[k] == now[k] || is_ignored(address)) continue;
            if (changes_.size() < changes_.capacity())
                changes_.push_back({address, before[k], now[k]});
            has_changed = true;
        }
    }
    before_.swap(now_);
    return has_changed;
}

}  // namespace yoke::detail
