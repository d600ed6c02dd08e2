// Particles under their own gravity. One struct serves the host, a kernel in OpenCL C, and lambdas.

#include <cmath>
#include <iostream>
#include <random>
#include <vector>

#include <yoke/describe.hpp>
#include <yoke/yoke.hpp>

namespace {

struct Particle {
    yoke::float3 position;
    yoke::float3 velocity;
    float mass = 0;
};
YOKE_DESCRIBE(Particle, position, velocity, mass)

}  // namespace

int main() try {
    const yoke::Runtime rt;
    const yoke::Kernel attract = rt.compile(
#include "particles.cl.inc"
                                       , {.preamble = yoke::struct_source<Particle>()})
                                     .kernel("attract");

    std::vector<Particle> cloud(1024);
    std::mt19937 random;
    std::normal_distribution<float> normal;
    for (Particle& p : cloud) {
        p.position = {normal(random), normal(random), normal(random)};
        p.mass = std::exp(normal(random)) / 1024;
    }

    const auto particles = rt.wrap(cloud);
    const auto before = rt.array<Particle>(cloud.size());
    const float dt = 0.01F;
    const auto drift = [](auto& p, auto step) { p.position += p.velocity * step; };
    for (int step = 0; step < 20; ++step) {
        before.copy_from(particles);
        yoke::for_each(attract, particles, before, cloud.size(), dt);
        yoke::for_each(rt, particles, dt, drift);
    }

    const auto sum = [&](auto term) {
        return yoke::transform_reduce(rt, yoke::Reduction::sum, particles, term);
    };
    const float energy = sum([](auto& p) { return p.mass * dot(p.velocity, p.velocity) / 2; });
    const float momentum = sum([](auto& p) { return p.mass * p.velocity.x; });
    std::cout << "The lambda that moves them became:\n\n"
              << yoke::for_each_source(particles, dt, drift) << "\nKinetic energy " << energy
              << ", momentum " << momentum << '\n';
    // They started at rest, and pull each other equally.
    return energy > 0 && std::abs(momentum) < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "particles: " << error.what() << '\n';
    return 1;
}
