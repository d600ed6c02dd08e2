#pragma once

#include <memory>

#include <yoke/error.hpp>

#include "memory/array_state.hpp"

namespace yoke::detail {

/// What the copies of an Array share. Queued work holds only the state, which a resize or a swap
/// replaces. The scheduler's lock guards that.
class ArrayHandle {
public:
    explicit ArrayHandle(ArrayPtr state)
        : type_(state->type), pool_(state->host->pool().get()), state_(std::move(state)) {}

    [[nodiscard]] ElementType type() const { return type_; }
    /// Each runtime has a pool of its own.
    [[nodiscard]] bool is_from(const HostPool& pool) const { return pool_ == &pool; }

    [[nodiscard]] bool is_released() const { return !state_; }
    /// Throws ArgumentError if the array has been released.
    [[nodiscard]] const ArrayPtr& state() const {
        if (!state_) throw ArgumentError("the array has been released");
        return state_;
    }
    /// Gives the old one. With null, the array is released.
    ArrayPtr replace_state(ArrayPtr state) { return std::exchange(state_, std::move(state)); }

private:
    ElementType type_;
    const HostPool* pool_;
    ArrayPtr state_;
};

}  // namespace yoke::detail
