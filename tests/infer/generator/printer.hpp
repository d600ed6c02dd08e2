#pragma once

#include <string>

#include "infer/generator/syntax.hpp"

namespace yoke::test {

/// The kernel in OpenCL C.
[[nodiscard]] std::string source_of(const RandomKernel& kernel);

}  // namespace yoke::test
