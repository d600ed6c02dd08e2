#pragma once

#include <llvm/IR/Instruction.h>

namespace yoke::analyser {

/// Whether an instruction takes an array's memory for another type than its parameter declares,
/// where one of the two is a struct or a 3-vector. A compiler assumes that unlike structs do not
/// overlap, and that padding holds nothing. That is true within a kernel, but not between two.
[[nodiscard]] bool reinterprets_layout(const llvm::Instruction& instruction);

}  // namespace yoke::analyser
