// Laplace's equation on a plate, by Jacobi sweeps until they converge. The sweep is recorded once,
// and the host waits only to test for convergence.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include <yoke/yoke.hpp>

namespace {

constexpr const char* source =
#include "jacobi.cl.inc"
    ;

constexpr int width = 32;
constexpr int height = 24;
constexpr int points = width * height;

/// A saddle, which solves the equation exactly.
std::vector<float> solution() {
    std::vector<float> plate;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) plate.push_back(static_cast<float>(x * x - y * y) / points);
    }
    return plate;
}

std::vector<float> edges_of(std::vector<float> plate) {
    for (int y = 1; y < height - 1; ++y) std::fill_n(&plate[y * width + 1], width - 2, 0.0f);
    return plate;
}

}  // namespace

int main() try {
    yoke::Runtime rt;
    yoke::Program program = rt.compile(source);
    yoke::Kernel count_moving = program.kernel("count_moving");
    yoke::Array<float> now = rt.array(edges_of(solution()));
    yoke::Array<float> next = rt.array<float>(points);
    yoke::Array<int> moving = rt.array<int>(1);

    yoke::Sequence sweep;
    sweep.add(program.kernel("relax"), yoke::Range(width, height), now, next, width, height)
        .swap(now, next);

    // After a swap, `next` holds the sweep before the last.
    const auto has_converged = [&] {
        moving.fill(0);
        count_moving(yoke::Range(points), now, next, 1e-6f, moving);
        return moving.read()[0] == 0;
    };
    const auto [sweeps, converged] = sweep.run_until(has_converged, /*every=*/100, /*most=*/10'000);

    const bool right =
        converged && std::ranges::equal(now.read(), solution(),
                                        [](float a, float b) { return std::abs(a - b) < 1e-3f; });
    std::cout << rt.report() << "The plate " << (right ? "matches" : "differs from")
              << " the exact solution after " << sweeps << " sweeps.\n";
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
