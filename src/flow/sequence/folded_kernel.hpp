#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "flow/sequence/fold_text.hpp"
#include "prepare/kernel_state.hpp"

namespace yoke::detail {

/// A chain as one kernel, built for every device. Any thread may use it.
class FoldedKernel : public std::enable_shared_from_this<FoldedKernel> {
public:
    /// `text` is the shape's folded_kernel_text(). Throws Error if it does not build.
    FoldedKernel(const Core& core, const FoldShape& shape, std::string_view text);

    /// The kernel, for launches that loop about so many times. Each power of two has a state of
    /// its own, since the balancer takes the items of one state to cost about the same.
    [[nodiscard]] std::shared_ptr<KernelState> state(std::uint64_t times);

private:
    const ProgramAnalysis analysis_;
    const Requirements requirements_;
    BuiltProgram program_;
    ProgramBuilds builds_;
    std::mutex mutex_;
    std::map<int, KernelState> states_;
};

}  // namespace yoke::detail
