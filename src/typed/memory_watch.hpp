#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "typed/process_memory.hpp"

namespace yoke::detail {

[[nodiscard]] bool has_address_sanitizer();

/// AddressSanitizer keeps frames that have ended beside those that have not, and marks them.
[[nodiscard]] bool is_marked_dead(Word address);

/// Finds the words that change in some ranges of this process's memory, whoever changes them.
class MemoryWatch {
public:
    struct Change {
        Word address = 0;
        Word before = 0;
        Word after = 0;
    };

    /// Changes to `ignored`, and to the watch itself, do not count.
    explicit MemoryWatch(std::vector<MemoryRange> ranges, std::vector<MemoryRange> ignored = {});
    MemoryWatch(const MemoryWatch&) = delete;
    MemoryWatch& operator=(const MemoryWatch&) = delete;

    // These two allocate nothing, since that would change the heap that they watch.

    /// Notes what the memory holds now.
    void start() { read_memory(ranges_, before_); }
    /// Whether a word has changed since the start or the last look.
    bool look();

    /// Forgets the changes to what AddressSanitizer marks as ended. It keeps such frames and blocks
    /// beside live ones.
    void forget_dead_memory();

    /// In the order in which they were seen, up to a limit.
    [[nodiscard]] std::span<const Change> changes() const { return changes_; }
    [[nodiscard]] std::size_t bytes() const { return before_.size() * sizeof(Word); }

private:
    [[nodiscard]] bool is_ignored(Word address) const;

    std::vector<MemoryRange> ranges_;
    std::vector<MemoryRange> ignored_;
    std::vector<Word> before_;
    std::vector<Word> now_;
    std::vector<Change> changes_;
};

}  // namespace yoke::detail
