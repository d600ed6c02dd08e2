#pragma once

#include <string_view>
#include <vector>

#include <yoke/kernel.hpp>

#include "infer/analysis.hpp"
#include "program/program_scan.hpp"

namespace yoke::detail {

/// By parameter: whether it is a pointer that the kernel may write through. C lets a kernel cast
/// `const` away, so that counts only where the analysis, or else the scan, bears it out.
[[nodiscard]] std::vector<bool> writable_parameters(ProgramScan& scan, std::string_view kernel,
                                                    const std::vector<Parameter>& parameters,
                                                    const KernelAnalysis& analysis);

}  // namespace yoke::detail
