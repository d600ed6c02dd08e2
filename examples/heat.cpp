// Heat spreading through a plate. Each device keeps a band of rows, and between steps only the rows
// at the bands' borders move.
//
// Built with ON_CLUSTER, it uses the devices of every rank: mpirun -n 4 heat_cluster

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <utility>
#include <vector>

#include <yoke/yoke.hpp>
#ifdef ON_CLUSTER
#include <yoke/mpi.hpp>
#endif

namespace {

constexpr const char* source =
#include "heat.cl.inc"
    ;

constexpr std::size_t width = 512;
constexpr std::size_t height = 384;
constexpr int steps = 200;

/// A cold plate with a hot diagonal.
std::vector<float> initial_plate() {
    std::vector<float> plate(width * height);
    for (std::size_t y = 0; y < height; ++y) plate[y * width + y] = 1000;
    return plate;
}

std::vector<float> diffuse_on_host(std::vector<float> now) {
    std::vector<float> next = now;
    for (int step = 0; step < steps; ++step) {
        for (std::size_t y = 1; y < height - 1; ++y) {
            for (std::size_t i = y * width + 1; i < (y + 1) * width - 1; ++i) {
                next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
            }
        }
        std::swap(now, next);
    }
    return now;
}

}  // namespace

int main() try {
#ifdef ON_CLUSTER
    yoke::Runtime rt(yoke::mpi::world().devices());  // Only rank 0 goes on from here.
#else
    yoke::Runtime rt;
#endif
    yoke::Kernel diffuse = rt.compile(source).kernel("diffuse");
    yoke::Array<float> now = rt.array(initial_plate());
    yoke::Array<float> next = rt.array<float>(width * height);

    // yoke infers that a row reads one row on either side, and sets all of its own elements.
    for (int step = 0; step < steps; ++step) {
        diffuse(yoke::Range(width, height), now, next);
        std::swap(now, next);
    }

    const bool right = std::ranges::equal(now.read(), diffuse_on_host(initial_plate()),
                                          [](float a, float b) { return std::abs(a - b) < 1e-3f; });
    std::cout << rt.report() << "The plate " << (right ? "matches" : "differs from")
              << " the host's after " << steps << " steps.\n";
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
