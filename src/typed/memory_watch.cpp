#include "typed/memory_watch.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {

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
