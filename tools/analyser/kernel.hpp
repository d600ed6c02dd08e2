#pragma once

#include "infer/summary.hpp"

namespace llvm {
class Function;
}

namespace yoke::analyser {

/// Summarises a kernel as clang emitted it. What stops the analysis goes in the summary's failure.
[[nodiscard]] detail::KernelSummary summarise(llvm::Function& kernel);

}  // namespace yoke::analyser
