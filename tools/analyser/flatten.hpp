#pragma once

namespace llvm {
class Function;
}

namespace yoke::analyser {

/// Adds to a kernel's module a copy of it with every call inlined, variables in registers, the
/// program's constants in place and no unreachable blocks. Nothing else is optimised, since an
/// optimiser moves code out from under its conditions and draws conclusions from undefined
/// behaviour.
///
/// Throws Unsupported for recursion, indirect calls and jumps, inline assembly, and too much code.
[[nodiscard]] llvm::Function& flatten(llvm::Function& kernel);

}  // namespace yoke::analyser
