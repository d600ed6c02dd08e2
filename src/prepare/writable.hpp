#pragma once

#include <string_view>
#include <vector>

#include "infer/analysis.hpp"
#include "program/built_program.hpp"

namespace yoke::detail {

/// By parameter: whether it is a pointer that the kernel may write through. The analysis decides,
/// whatever the pointer's type. Without one, `const` counts where the scan shows that it is not
/// cast away.
[[nodiscard]] std::vector<bool> writable_parameters(BuiltProgram& program, std::string_view kernel,
                                                    const KernelAnalysis& analysis);

}  // namespace yoke::detail
