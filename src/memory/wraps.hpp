#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "memory/array_state.hpp"

namespace yoke::detail {

inline Interval addresses_of(std::span<const std::byte> memory) {
    const auto begin = reinterpret_cast<std::uintptr_t>(memory.data());
    return {begin, begin + memory.size()};
}

/// A runtime's arrays on the caller's memory, which never overlap.
class Wraps {
public:
    void add(const ArrayPtr& array) {
        if (array->size > 0) by_end_.emplace(addresses(*array).end, array);
    }

    void remove(ArrayState& array) {
        if (array.size > 0) by_end_.erase(addresses(array).end);
    }

    /// The first that shares a byte with the memory, or null.
    [[nodiscard]] ArrayPtr overlapping(std::span<const std::byte> memory) const {
        const Interval asked = addresses_of(memory);
        const auto next = by_end_.upper_bound(asked.begin);
        return next != by_end_.end() && addresses(*next->second).overlaps(asked) ? next->second
                                                                                 : nullptr;
    }

    static Interval addresses(ArrayState& array) {
        return addresses_of({array.host_data(), array.size});
    }

private:
    std::map<std::uint64_t, ArrayPtr> by_end_;
};

}  // namespace yoke::detail
