#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/array_state.hpp"

namespace yoke::detail {

/// What the copies of an Array share. Queued work holds only the state, which a resize or a swap
/// replaces. The scheduler's lock guards that. A part has no state but that of its whole array.
class ArrayHandle {
public:
    explicit ArrayHandle(ArrayPtr state)
        : type_(state->type),
          image_(state->image),
          pool_(state->host->pool().get()),
          state_(std::move(state)) {}
    /// A part of `whole`, which is no part itself.
    ArrayHandle(std::shared_ptr<ArrayHandle> whole, ElementType type, Interval slice)
        : type_(type), pool_(whole->pool_), whole_(std::move(whole)), slice_(slice) {}

    [[nodiscard]] ElementType type() const { return type_; }
    /// A part has none.
    [[nodiscard]] const std::optional<ImageShape>& image() const { return image_; }
    /// Each runtime has a pool of its own.
    [[nodiscard]] bool is_from(const HostPool& pool) const { return pool_ == &pool; }

    /// These two are empty unless it is a part.
    [[nodiscard]] const std::shared_ptr<ArrayHandle>& whole() const { return whole_; }
    [[nodiscard]] const std::optional<Interval>& slice() const { return slice_; }
    /// The handle that holds the state: that of the whole array.
    [[nodiscard]] const ArrayHandle& owner() const { return whole_ ? *whole_ : *this; }

    [[nodiscard]] bool is_released() const { return !owner().state_; }
    /// Throws ArgumentError if the array has been released.
    [[nodiscard]] const ArrayPtr& state() const {
        if (is_released()) throw ArgumentError("the array has been released");
        return owner().state_;
    }
    /// Gives the old one. With null, the whole array is released.
    ArrayPtr replace_state(ArrayPtr state) {
        return std::exchange(whole_ ? whole_->state_ : state_, std::move(state));
    }

    /// Those of the state that it names. Throws ArgumentError if a release or a resize took them.
    [[nodiscard]] Interval bytes() const {
        const Interval all = state()->all();
        if (slice_ && slice_->end > all.end) {
            throw ArgumentError(fmt::format(
                "this part has bytes {} to {} of an array that has since been resized to {} bytes",
                slice_->begin, slice_->end, all.end));
        }
        return slice_.value_or(all);
    }
    [[nodiscard]] std::uint64_t count() const { return bytes().size() / type_.size; }
    [[nodiscard]] bool has_all_bytes() const { return bytes().size() == state()->size; }

private:
    ElementType type_;
    std::optional<ImageShape> image_;
    const HostPool* pool_;
    ArrayPtr state_;
    std::shared_ptr<ArrayHandle> whole_;
    std::optional<Interval> slice_;
};

}  // namespace yoke::detail
