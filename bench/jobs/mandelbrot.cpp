#include <cmath>

#include "jobs/row_job.hpp"

namespace yoke::bench {
namespace {

constexpr const char* mandelbrot_source =
#include "mandelbrot.cl.inc"
    ;

// The view runs from outside the set down to its axis, so an even split is far from fair.
constexpr float left = -2.0F;
constexpr float top = -1.25F;
constexpr float view_width = 2.5F;

struct Picture {
    std::size_t width;
    int limit;
    float pitch;
};

Arguments declare_mandelbrot(std::size_t width, const Arguments& arrays) {
    return {overwrite(split(arrays[0], width))};
}

Expectation expect_mandelbrot(const Picture& picture, const Contents& /*arrays*/,
                              std::size_t index) {
    const std::size_t row = index / picture.width;
    const std::size_t column = index % picture.width;
    const float cx = std::fma(static_cast<float>(column), picture.pitch, left);
    const float cy = std::fma(static_cast<float>(row), picture.pitch, top);

    float x = 0;
    float y = 0;
    int count = 0;
    while (count < picture.limit && std::fma(x, x, y * y) <= 4) {
        const float next_x = std::fma(x, x, std::fma(-y, y, cx));
        y = std::fma(x + x, y, cy);
        x = next_x;
        ++count;
    }
    return {static_cast<double>(count)};
}

}  // namespace

RowJob mandelbrot_job(std::size_t width, int iteration_limit) {
    const std::size_t height = width / 2;
    const Picture picture{width, iteration_limit, view_width / static_cast<float>(width)};
    return {.call = {.source = mandelbrot_source,
                     .name = "mandelbrot",
                     .sizes = {width, height},
                     .group = {32, 4},
                     .scalars = {static_cast<int>(width), picture.limit, left, top, picture.pitch}},
            .operands = {{width * height}},
            .declare = std::bind_front(declare_mandelbrot, width),
            .expect = std::bind_front(expect_mandelbrot, picture),
            .light_samples = 256,
            .thorough_samples = 8 * height};
}

}  // namespace yoke::bench
