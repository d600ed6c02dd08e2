#pragma once

#include <llvm/IR/Function.h>

#include "infer/summary.hpp"

namespace yoke::analyser {

/// For a kernel as clang made it. It works on any, even one that cannot be flattened.
[[nodiscard]] detail::MemoryNeeds memory_needs_of(const llvm::Function& kernel);

}  // namespace yoke::analyser
