#include <array>
#include <cmath>

#include "jobs/row_job.hpp"

namespace yoke::bench {
namespace {

constexpr const char* nbody_source =
#include "nbody.cl.inc"
    ;

constexpr std::size_t floats_per_body = 4;
constexpr std::size_t w = 3;  ///< Where a body has its mass, and a field its potential.
constexpr float softening = 0.01F;

Arguments declare_nbody(const Arguments& arrays) {
    return {whole(arrays[0]), overwrite(split(arrays[1]))};
}

Expectation expect_nbody(const Contents& arrays, std::size_t index) {
    const std::span<const float> bodies = arrays[0];
    const std::size_t component = index % floats_per_body;
    const std::size_t self = index - component;

    double sum = 0;
    double magnitude = 0;
    for (std::size_t other = 0; other < bodies.size(); other += floats_per_body) {
        std::array<double, 3> distance{};
        double squared = softening;
        for (std::size_t axis = 0; axis < distance.size(); ++axis) {
            distance[axis] = bodies[other + axis] - bodies[self + axis];
            squared += distance[axis] * distance[axis];
        }
        const double depth = bodies[other + w] / std::sqrt(squared);
        const double term = component == w ? depth : distance[component] * depth / squared;
        sum += term;
        magnitude += std::abs(term);
    }
    // Terms cancel, so the rounding error goes with their magnitudes and not with their sum.
    return {sum, 1e-3 * magnitude};
}

}  // namespace

RowJob nbody_job(std::size_t bodies) {
    const std::size_t floats = bodies * floats_per_body;
    return {.call = {.source = nbody_source,
                     .name = "nbody",
                     .sizes = {bodies},
                     .group = {64},
                     .scalars = {static_cast<int>(bodies), softening}},
            .operands = {{.size = floats, .needed_whole = true}, {floats}},
            .declare = declare_nbody,
            .expect = expect_nbody,
            .light_samples = 16,
            .thorough_samples = 1024};
}

}  // namespace yoke::bench
