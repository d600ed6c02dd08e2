#pragma once

#include <cstddef>

namespace yoke::test {

/// Calls of operator new so far, which a program that asks this has replaced.
[[nodiscard]] std::size_t allocations_on_this_thread();

}  // namespace yoke::test
