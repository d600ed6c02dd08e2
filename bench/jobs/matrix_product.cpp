#include "jobs/row_job.hpp"

namespace yoke::bench {
namespace {

constexpr const char* matrix_product_source =
#include "matrix_product.cl.inc"
    ;

constexpr std::size_t tile = 16;  ///< As in the kernel.

Arguments declare_matrix_product(std::size_t n, const Arguments& arrays) {
    return {split(arrays[0], n), whole(arrays[1]), overwrite(split(arrays[2], n))};
}

Expectation expect_matrix_product(std::size_t n, const Contents& arrays, std::size_t index) {
    const std::size_t row = index / n;
    const std::size_t column = index % n;
    double sum = 0;
    for (std::size_t k = 0; k < n; ++k) {
        sum += static_cast<double>(arrays[0][row * n + k]) * arrays[1][k * n + column];
    }
    return {sum, 1e-4 * sum};
}

}  // namespace

RowJob matrix_product_job(std::size_t n) {
    return {.call = {.source = matrix_product_source,
                     .name = "matrix_product",
                     .sizes = {n, n},
                     .group = {tile, tile},
                     .scalars = {static_cast<int>(n)}},
            .operands = {{n * n}, {.size = n * n, .needed_whole = true}, {n * n}},
            .declare = std::bind_front(declare_matrix_product, n),
            .expect = std::bind_front(expect_matrix_product, n),
            .light_samples = 256,
            .thorough_samples = 2 * n};
}

}  // namespace yoke::bench
