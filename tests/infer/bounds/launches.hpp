#pragma once

// Correct launches of the kernels in this folder. Most arrays are as short as they can be.

#include <cstdint>
#include <string>
#include <vector>

#include "plan/grid.hpp"

namespace yoke::test {

/// An array's length in elements of four bytes, or a scalar's value.
using Number = std::int64_t;

struct SampleLaunch {
    std::string kernel;
    detail::Grid grid;
    std::vector<Number> arguments;
};

/// These round the range up to whole groups.
[[nodiscard]] detail::Grid line(Number size, Number group = 64);
[[nodiscard]] detail::Grid plane(Number width, Number height);

/// Of apps.cl, with steps from the first to the last.
[[nodiscard]] std::vector<SampleLaunch> application_launches();
/// Of ordinary.cl.
[[nodiscard]] std::vector<SampleLaunch> ordinary_launches();

}  // namespace yoke::test
