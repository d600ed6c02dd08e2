#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <yoke/array.hpp>

#include "memory/array_handle.hpp"
#include "support/internals.hpp"

namespace yoke::detail {

/// The bytes that an Array or an argument names, whatever their type.
struct ArrayExtent {
    std::shared_ptr<ArrayHandle> whole;
    std::optional<Interval> slice;  ///< Empty for all of it, at any size.

    [[nodiscard]] static ArrayExtent of(const AnyArray& array) {
        const std::shared_ptr<ArrayHandle>& handle = Internals::handle(array);
        return {handle->whole() ? handle->whole() : handle, handle->slice()};
    }

    [[nodiscard]] std::uint64_t begin() const { return slice ? slice->begin : 0; }

    /// The scheduler's lock must be held. Throws ArgumentError if the array has been released.
    [[nodiscard]] Interval bytes() const { return slice.value_or(whole->state()->all()); }
};

}  // namespace yoke::detail
