#pragma once

#include <cstddef>

namespace yoke::detail {

/// As memcpy, for megabytes that this core will not read again: it writes past the caches, and so
/// does not first load what it overwrites. The C library does that only for far larger copies.
void bulk_copy(std::byte* to, const std::byte* from, std::size_t size);

}  // namespace yoke::detail
