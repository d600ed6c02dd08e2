#pragma once

#include <memory>

#include <yoke/array.hpp>

#include "memory/array_handle.hpp"

namespace yoke::detail {

/// Throws ArgumentError if the array wraps const memory.
void require_writable(const ArrayShape& array);

/// Makes some elements the caller's to use, and keeps work that would conflict away for as long as
/// the mapping lives. The scheduler's lock must not be held, then or now.
[[nodiscard]] Mapping map_view(const std::shared_ptr<ArrayHandle>& handle, ViewMode mode,
                               std::uint64_t first, std::uint64_t count);

}  // namespace yoke::detail
