#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <yoke/argument.hpp>

#include "harness/timing.hpp"
#include "jobs/kernel_call.hpp"

namespace yoke::bench {

/// A batch of Jacobi steps between two square grids that stay on the devices.
class StencilJob {
public:
    /// `side` is a multiple of 64, and more than twice `steps`. Each step may end with some
    /// sub-steps of a reaction in each cell.
    StencilJob(std::size_t side, std::size_t steps, int reactions = 0);

    [[nodiscard]] const KernelCall& call() const { return call_; }
    [[nodiscard]] std::size_t side() const { return call_.rows(); }
    [[nodiscard]] std::size_t steps() const { return steps_; }

    [[nodiscard]] std::vector<float> initial_grid() const;
    [[nodiscard]] std::vector<float> poisoned_grid() const;

    /// The arrays of one step, with their footprints.
    [[nodiscard]] std::vector<Argument> declare(const Argument& in, const Argument& out) const;

    /// Takes a look at the current grid, on the host.
    using Inspect = std::function<void(std::span<const float>)>;

    /// Times `run_steps`. Only a thorough round is checked, as looking at the grid moves it.
    double run_round(Check check, const std::function<void()>& run_steps,
                     const std::function<void(const Inspect&)>& show_grid) const;

private:
    [[nodiscard]] std::vector<float> predict_middle_column(std::span<const float> grid) const;
    void verify(std::span<const float> grid, std::span<const float> middle_column) const;

    KernelCall call_;
    std::size_t steps_;
    int reactions_;
};

}  // namespace yoke::bench
