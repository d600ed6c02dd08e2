#pragma once

#include <vector>

#include "infer/kernel_uses.hpp"

namespace llvm {
class Function;
class GlobalObject;
}  // namespace llvm

namespace yoke::analyser {

/// The function, and the functions and variables that it can reach, in the order that it meets
/// them.
[[nodiscard]] std::vector<const llvm::GlobalObject*> reached_from(const llvm::Function& function);

/// For a kernel as clang made it. It works on any, even one that cannot be flattened.
[[nodiscard]] detail::KernelUses uses_of(const llvm::Function& kernel);

}  // namespace yoke::analyser
