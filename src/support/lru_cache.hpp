#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <unordered_map>
#include <utility>

namespace yoke::detail {

/// The values of the `Capacity` keys that were used last. Finding one allocates nothing.
template <class Key, class Value, std::size_t Capacity, class Hash = std::hash<Key>>
class LruCache {
public:
    /// Null if it is not known.
    [[nodiscard]] Value* find(const Key& key) {
        // A loop most often asks for what it asked for last.
        if (!order_.empty() && *order_.front().key == key) return &order_.front().value;
        const auto found = index_.find(key);
        if (found == index_.end()) return nullptr;
        order_.splice(order_.begin(), order_, found->second);
        return &found->second->value;
    }

    Value& put(Key key, Value value) {
        if (Value* known = find(key)) return *known = std::move(value);
        if (order_.size() == Capacity) {
            index_.erase(index_.find(*order_.back().key));
            order_.pop_back();
        }
        const auto slot = index_.try_emplace(std::move(key)).first;
        slot->second = order_.insert(order_.begin(), {&slot->first, std::move(value)});
        return order_.front().value;
    }

private:
    struct Entry {
        const Key* key;
        Value value;
    };

    std::list<Entry> order_;  ///< Latest used first.
    std::unordered_map<Key, typename std::list<Entry>::iterator, Hash> index_;
};

}  // namespace yoke::detail
