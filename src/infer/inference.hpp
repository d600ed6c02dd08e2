#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "infer/evaluator.hpp"
#include "infer/summary.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

/// An access that surely happens.
struct SureAccess {
    std::size_t access = 0;  ///< Its index in the summary.
    std::int64_t byte = 0;   ///< From the start of the argument.
};

/// One that is outside its argument.
using Overrun = SureAccess;

/// What one launch does through one parameter.
struct ParameterInference {
    /// For pieces that are cut along each dimension, and whole in the others. A pattern's source is
    /// one more than the index of its access.
    std::array<Footprint, 3> by_cut;
    std::optional<Overrun> overrun;
    /// An access that surely happens, and that no data could keep inside the argument.
    std::optional<std::size_t> always_outside;
    bool over_budget = false;  ///< Some access took too long to evaluate, and may go anywhere.
    bool may_overrun = false;  ///< An exact access is not known to stay inside the argument.
    std::vector<std::size_t> accesses;  ///< Those that may happen.
};

struct Inference {
    std::vector<ParameterInference> parameters;
};

/// Evaluates a kernel's summary for one launch, whose range is not empty. An argument with no value
/// stands for any. Its work is bounded.
[[nodiscard]] Inference infer(const KernelSummary& kernel, const Grid& grid,
                              std::span<const ArgumentValue> argument_values);

/// The lowest and highest byte of each access that one item surely makes through a parameter.
/// It lists fewer if the budget runs out.
[[nodiscard]] std::vector<SureAccess> sure_accesses(const Evaluation& evaluation,
                                                    std::size_t parameter, const Sizes& item);

/// Whether any launch may write through a pointer parameter.
[[nodiscard]] bool writes_through(const KernelSummary& kernel, std::size_t parameter);

/// Whether the values of a by-value parameter can change what the kernel touches.
[[nodiscard]] bool depends_on(const KernelSummary& kernel, std::size_t parameter);
/// Whether they can change more than where it reads: where it writes, or which accesses happen.
[[nodiscard]] bool affects_writes_or_guards(const KernelSummary& kernel, std::size_t parameter);

}  // namespace yoke::detail
