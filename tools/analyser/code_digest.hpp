#pragma once

#include <string>

namespace llvm {
class Function;
}

namespace yoke::analyser {

/// A digest of a kernel's operations, once calls are inlined, and of the constants that they name.
/// The names of its variables and helpers, and its places in the source, do not count. Empty if the
/// kernel cannot be flattened.
[[nodiscard]] std::string code_digest_of(llvm::Function& kernel);

}  // namespace yoke::analyser
