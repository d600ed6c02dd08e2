#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "infer/range_program.hpp"
#include "infer/summary.hpp"

namespace yoke::detail::bounds {

/// Holds launches to what is declared of their arguments. Few kernels meet a declaration, so its
/// programs are made at the first call. Any thread may use it.
class DeclarationCheck {
public:
    explicit DeclarationCheck(std::vector<KernelSummary> variants)
        : variants_(std::move(variants)) {}

    /// Whether an access that is sure may break a declaration.
    [[nodiscard]] bool may_fail(const Inputs& inputs);

private:
    std::vector<KernelSummary> variants_;
    std::once_flag compiled_;
    std::vector<RangeProgram> programs_;
};

}  // namespace yoke::detail::bounds
