#pragma once

// The lives of arrays. The scheduler's lock must not be held, unless a function says so.

#include <memory>
#include <optional>

#include <yoke/array.hpp>

#include "memory/array_handle.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// A handle keeps its runtime alive. A wrap ends when its last handle does.
[[nodiscard]] AnyArray handle_to(const std::shared_ptr<Core>& core, ArrayPtr state);
[[nodiscard]] const std::shared_ptr<Core>& core_of(const ArrayHandle& handle);

/// Of zeros.
[[nodiscard]] ArrayPtr make_array(const Core& core, ElementType type, std::uint64_t count);
/// The device that a new array's contents had better go to at once, if there is one. The
/// scheduler's lock must be held.
[[nodiscard]] std::optional<std::size_t> predict_device(Core& core, ArrayState& array);
/// Gives a copy of some values to a new array of their size.
void initialise(Core& core, const ArrayPtr& array, std::span<const std::byte> values);
/// On the caller's memory. Throws ArgumentError if some of that is wrapped already.
[[nodiscard]] ArrayPtr make_wrap(Core& core, ElementType type, const HostMemory& memory,
                                 const std::optional<ImageShape>& image = std::nullopt);

/// Some elements of an array, as bytes of its state. Throws ArgumentError if they do not fit. The
/// scheduler's lock must be held.
[[nodiscard]] Interval bytes_of_elements(const ArrayHandle& handle, std::uint64_t first,
                                         std::uint64_t count);

// As AnyArray's.
[[nodiscard]] AnyArray part_of(const std::shared_ptr<ArrayHandle>& handle, std::uint64_t first,
                               std::uint64_t count);
/// `alignment` is what the host needs of the type.
[[nodiscard]] AnyArray as_type(const std::shared_ptr<ArrayHandle>& handle, ElementType type,
                               std::size_t alignment);
void resize(ArrayHandle& handle, std::uint64_t count);
void release(ArrayHandle& handle);

/// Ends a wrap as release() does, but writes nothing back.
void discard(ArrayHandle& handle);

}  // namespace yoke::detail
