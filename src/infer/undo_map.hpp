#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace yoke::detail {

/// A hash map from small integers whose latest entries can be taken back.
template <class Value>
class UndoMap {
public:
    struct Entry {
        std::size_t key;
        std::uint32_t next;  ///< One more than the index of the entry before it in its bucket.
        Value value;
    };

    /// Null if there is none. It is valid until the next change.
    [[nodiscard]] const Value* find(std::size_t key) const {
        if (entries_.empty()) return nullptr;
        for (std::uint32_t at = buckets_[bucket(key)]; at != 0; at = entries_[at - 1].next) {
            if (entries_[at - 1].key == key) return &entries_[at - 1].value;
        }
        return nullptr;
    }

    /// The key must be new.
    const Value& insert(std::size_t key, Value value) {
        if (entries_.size() == buckets_.size()) grow();
        entries_.push_back({key, 0, std::move(value)});
        link(entries_.size() - 1);
        return entries_.back().value;
    }

    /// Oldest first.
    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
    [[nodiscard]] std::size_t size() const { return entries_.size(); }

    /// Keeps only so many of the oldest.
    void truncate(std::size_t size) {
        for (; entries_.size() > size; entries_.pop_back())
            buckets_[bucket(entries_.back().key)] = entries_.back().next;
    }

private:
    [[nodiscard]] std::size_t bucket(std::size_t key) const { return key & (buckets_.size() - 1); }

    void link(std::size_t index) {
        Entry& entry = entries_[index];
        entry.next =
            std::exchange(buckets_[bucket(entry.key)], static_cast<std::uint32_t>(index + 1));
    }

    void grow() {
        buckets_.assign(buckets_.empty() ? 16 : 4 * buckets_.size(), 0);
        entries_.reserve(buckets_.size());
        for (std::size_t index = 0; index < entries_.size(); ++index) link(index);
    }

    std::vector<Entry> entries_;
    std::vector<std::uint32_t> buckets_;  ///< A power of two of them, as `next`.
};

}  // namespace yoke::detail
