// Devices::ranking(), which is a user of the rest of the API.

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include <yoke/yoke.hpp>

#include "runtime/api_scope.hpp"

namespace yoke {
namespace {

constexpr const char* ranking_source =
#include "ranking.cl.inc"
    ;

using Body = std::array<float, 4>;

constexpr std::size_t body_count = 1024;
/// Runs grow until one takes this long, so that each device is full and none is kept for long.
constexpr double long_enough = 0.02;
constexpr std::size_t max_items = std::size_t{1} << 24;

std::vector<Body> make_bodies() {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run gets the same work.
    std::uniform_real_distribution<float> unit(0, 1);
    std::vector<Body> bodies(body_count);
    for (Body& body : bodies) std::ranges::generate(body, [&] { return unit(random); });
    return bodies;
}

void check_pull(const std::vector<Body>& bodies, std::size_t item, float got) {
    const Body& here = bodies[item % bodies.size()];
    double sum = 0;
    double scale = 0;
    for (const Body& body : bodies) {
        const double distance = std::hypot(body[0] - here[0], body[1] - here[1], body[2] - here[2]);
        const double term =
            (body[0] - here[0]) * body[3] / std::pow(distance * distance + 0.01, 1.5);
        sum += term;
        scale += std::abs(term);
    }
    if (std::abs(got - sum) <= 1e-3 * scale) return;
    throw Error(fmt::format("it computed {} where {} is right", got, sum));
}

double interactions_per_second(const Device& device) {
    const Runtime runtime(device, {.shares = std::vector<double>()});
    const Kernel pull = runtime.compile(ranking_source).kernel("pull");
    const std::vector<Body> bodies = make_bodies();
    const Array<Body> on_device = runtime.array(bodies);
    double best = 0;
    double seconds = 0;
    for (std::size_t items = 64; seconds < long_enough && items <= max_items; items *= 4) {
        const Array<float> pulls = runtime.array<float>(items);
        // Undeclared, so that it runs as one command.
        const Event done =
            pull(Range(items).group(std::min<std::uint64_t>(64, device.info().max_group_size)),
                 on_device, bodies.size(), pulls);
        seconds = done.report().devices[0].kernel_seconds;
        for (const std::size_t item : {std::size_t{0}, items - 1}) {
            check_pull(bodies, item, pulls.read(item, 1)[0]);
        }
        if (seconds > 0) best = std::max(best, static_cast<double>(items * body_count) / seconds);
    }
    return best;
}

}  // namespace

std::vector<Ranking> Devices::ranking() const {
    const detail::ApiScope scope;
    std::vector<Ranking> ranking;
    for (const Device& device : devices_) {
        try {
            ranking.push_back({device, interactions_per_second(device), {}});
        } catch (const Error& error) {
            ranking.push_back({device, 0, error.what()});
        }
    }
    std::stable_sort(ranking.begin(), ranking.end(), [](const Ranking& a, const Ranking& b) {
        return a.interactions_per_second > b.interactions_per_second;
    });
    return ranking;
}

Devices Devices::fastest_first() const {
    std::vector<Device> sorted;
    for (const Ranking& entry : ranking()) {
        if (entry.error.empty()) sorted.push_back(entry.device);
    }
    return Devices(std::move(sorted));
}

}  // namespace yoke
