#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <yoke/argument.hpp>

#include "jobs/kernel_call.hpp"

namespace yoke::bench {

using Arguments = std::vector<Argument>;

/// The contents of a job's arrays: its inputs, then its output.
using Contents = std::vector<std::span<const float>>;

/// An array of floats. A row touches either an equal part of it or, in an input, all of it.
struct Operand {
    std::size_t size = 0;
    bool needed_whole = false;
};

/// What the host says that an element of the output should be.
struct Expectation {
    double value = 0;
    double tolerance = 0;
};

/// One launch whose rows are independent. Its inputs start on the host, with any values in [0, 1),
/// and its output ends there.
struct RowJob {
    KernelCall call;
    std::vector<Operand> operands;  ///< The inputs, then the one output.

    /// Adds their footprints to the arrays.
    std::function<Arguments(const Arguments& arrays)> declare;

    /// The reference for one element of the output. It is called from several threads.
    std::function<Expectation(const Contents& arrays, std::size_t index)> expect;

    /// How many elements each kind of Check can afford to compare with the reference.
    std::size_t light_samples = 0;
    std::size_t thorough_samples = 0;

    [[nodiscard]] std::size_t output() const { return operands.size() - 1; }
};

/// b[i] = 2 * a[i] + 1, on arrays of so many mebibytes each.
[[nodiscard]] RowJob stream_job(std::size_t mebibytes);

/// The same, by so many items that each loop over the arrays. It has no declared footprints, and
/// only yoke can run it in pieces.
[[nodiscard]] RowJob grid_stride_job(std::size_t mebibytes, std::size_t items);

/// The gravity at each body from all the bodies. `bodies` is a multiple of 64.
[[nodiscard]] RowJob nbody_job(std::size_t bodies);

/// The product of two n-by-n matrices, in tiles of local memory. `n` is a multiple of 16.
[[nodiscard]] RowJob matrix_product_job(std::size_t n);

/// Half of the Mandelbrot set, whose last rows cost far more than its first. `width` is a multiple
/// of 32, and twice the height.
[[nodiscard]] RowJob mandelbrot_job(std::size_t width, int iteration_limit);

}  // namespace yoke::bench
