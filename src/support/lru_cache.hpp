#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <utility>

namespace yoke::detail {

/// The values of the `Most` keys that were used last. Finding one allocates nothing.
template <class Key, class Value, std::size_t Most>
class LruCache {
public:
    /// Null if it is not known.
    [[nodiscard]] Value* find(const Key& key) {
        const auto found = std::ranges::find(entries_, key, &Entry::first);
        if (found == entries_.end()) return nullptr;
        entries_.splice(entries_.begin(), entries_, found);
        return &found->second;
    }

    Value& put(Key key, Value value) {
        erase(key);
        entries_.emplace_front(std::move(key), std::move(value));
        if (entries_.size() > Most) entries_.pop_back();
        return entries_.front().second;
    }

    void erase(const Key& key) {
        if (find(key) != nullptr) entries_.pop_front();
    }

private:
    using Entry = std::pair<Key, Value>;
    std::list<Entry> entries_;  ///< Latest used first.
};

}  // namespace yoke::detail
