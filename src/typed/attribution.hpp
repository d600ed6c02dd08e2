#pragma once

#include <cstdint>

#include <yoke/for_each.hpp>

#include "typed/memory_watch.hpp"

namespace yoke::detail {

/// What a lambda has to do with memory that changed while it was traced.
enum class HostEffect : std::uint8_t {
    unknown,      ///< The test could not be made, or did not end.
    none,         ///< Or none that depends on the items.
    cumulative,   ///< Each call changes it further, so it would depend on their number.
    conditional,  ///< It is changed in code that only some items would run.
};

/// Tells the lambda's changes from those of other threads and of the allocator. A forked child has
/// no other threads, and can undo the changes safely, so it traces the lambda there again.
[[nodiscard]] HostEffect attribute_changes(const TracedCall& call,
                                           std::span<const MemoryWatch::Change> changes);

}  // namespace yoke::detail
