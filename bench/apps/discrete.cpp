#include <algorithm>
#include <array>

#include "apps/application.hpp"
#include "apps/inputs.hpp"

namespace yoke::bench {

Application alignment_app(const Machine& machine) {
    const int n = machine.pick(80, 128, 2048);
    const auto matches = tabulate<int>(n * n, [](int i) { return random_below(7, i) - 3; });
    const auto run = [=, zeros = std::vector<int>(n * n)](Host& host, Answer& answer) {
        const ArrayId score = host.make(zeros);
        const ArrayId match = host.make(matches);
        for (int diagonal = 2; diagonal <= 2 * n - 2; ++diagonal) {
            const int first = std::max(1, diagonal - n + 1);
            const int last = std::min(n - 1, diagonal - 1);
            host.run("diagonal", line(last - first + 1, 64), {score, match, n, diagonal, first});
        }
        host.get(score, answer.ints);
    };
    return {.ints = matches.size(), .run = run};
}

Application search_app(const Machine& machine) {
    const int side = machine.pick(16, 64, 1024);
    const int n = side * side;
    const std::array strides{1, n - 1, side, n - side};  // The graph is a torus.
    const auto targets = tabulate<int>(4 * n, [&](int e) { return (e / 4 + strides[e % 4]) % n; });
    const auto start = tabulate<int>(n, [](int vertex) { return vertex == 0 ? 0 : -1; });
    const auto run = [=](Host& host, Answer& answer) {
        std::array found{1};
        const ArrayId edges = host.make(targets);
        const ArrayId levels = host.make(start);
        const ArrayId flag = host.make(found);
        for (int level = 0; found[0] != 0; ++level) {
            host.put(flag, std::array{0});
            host.run("visit", line(n, 256), {edges, levels, flag, n, level});
            host.get(flag, found);
        }
        host.get(levels, answer.ints);
    };
    return {.ints = start.size(), .run = run};
}

Application sort_app(const Machine& machine) {
    const int n = machine.pick(1 << 9, 1 << 16, 1 << 24);
    const auto unsorted = tabulate<int>(n, [](int i) { return random_below(1 << 24, i); });
    const auto run = [=](Host& host, Answer& answer) {
        const ArrayId keys = host.make(unsorted);
        for (int size = 2; size <= n; size *= 2) {
            for (int stride = size / 2; stride > 0; stride /= 2) {
                host.run("exchange", line(n, 256), {keys, size, stride});
            }
        }
        host.get(keys, answer.ints);
    };
    return {.ints = unsorted.size(), .run = run};
}

Application kmeans_app(const Machine& machine) {
    constexpr std::size_t centre_count = 32;  // CENTRES in apps.cl.
    const int n = machine.pick(1000, 1 << 14, 1 << 22);
    const int steps = machine.pick(3, 150, 150);
    // The coordinates are small enough for their totals to fit an int.
    const auto coordinates = tabulate<int>(
        2 * n, [](int i) { return random_below(128, 2 * i) + random_below(128, 2 * i + 1); });
    const auto run = [=, zeros = std::vector<int>(n)](Host& host, Answer& answer) {
        std::vector<int> means(coordinates.begin(), coordinates.begin() + 2 * centre_count);
        std::array<int, 3 * centre_count> sums{};
        const ArrayId points = host.make(coordinates);
        const ArrayId centres = host.make(means);
        const ArrayId labels = host.make(zeros);
        const ArrayId totals = host.make(sums);
        for (int step = 0; step < steps; ++step) {
            host.run("nearest_centre", line(n, 256), {points, centres, labels, totals, n});
            host.get(totals, sums);
            for (std::size_t centre = 0; centre < centre_count; ++centre) {
                const int members = sums[3 * centre + 2];
                if (members == 0) continue;
                means[2 * centre] = sums[3 * centre] / members;
                means[2 * centre + 1] = sums[3 * centre + 1] / members;
            }
            sums.fill(0);
            host.put(centres, means);
            host.put(totals, sums);
        }
        host.get(labels, answer.ints);
    };
    return {.ints = static_cast<std::size_t>(n), .run = run};
}

}  // namespace yoke::bench
