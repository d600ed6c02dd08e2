#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace yoke::detail::opencl {

/// Objects by ids that are never given twice. Any thread may use it, and a lookup takes no lock.
template <class Id, class Object>
class Table {
public:
    Id add(std::unique_ptr<Object> object) {
        const std::lock_guard lock(mutex_);
        if (free_.empty()) {
            if (std::has_single_bit(++size_)) blocks_.at(std::countr_zero(size_)).resize(size_);
            free_.push_back(size_);
        }
        const std::uint64_t id = free_.back();
        free_.pop_back();
        slot(id) = std::move(object);
        return Id{id};
    }

    /// It must not have been removed.
    [[nodiscard]] Object& operator[](Id id) { return *slot(static_cast<std::uint64_t>(id)); }

    std::unique_ptr<Object> remove(Id id) {
        const std::lock_guard lock(mutex_);
        free_.push_back(static_cast<std::uint64_t>(id) + generation);
        return std::move(slot(static_cast<std::uint64_t>(id)));
    }

private:
    /// An id is a slot's number, from 1, plus this for each earlier object that the slot has had.
    static constexpr std::uint64_t generation = std::uint64_t{1} << 28;

    std::unique_ptr<Object>& slot(std::uint64_t id) {
        const std::uint64_t number = id % generation;
        return blocks_[std::bit_width(number / 2)][number - std::bit_floor(number)];
    }

    /// Each is twice as long as the one before, and never moves.
    std::array<std::vector<std::unique_ptr<Object>>, std::countr_zero(generation)> blocks_;
    std::mutex mutex_;  ///< Guards what follows.
    std::uint64_t size_ = 0;
    std::vector<std::uint64_t> free_;
};

}  // namespace yoke::detail::opencl
