#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace yoke::analyser {

/// The attribute of a function that stands for assembly. Its value is the assembly's text.
inline constexpr std::string_view assembly_attribute = "yoke-assembly";

/// Replaces inline assembly that only computes its results from its operands, in registers, by a
/// call: of the built-in that does the same, or else of a function that has no effect. It knows
/// NVIDIA's PTX, and the empty text.
void replace_register_assembly(llvm::Module& module);

}  // namespace yoke::analyser
