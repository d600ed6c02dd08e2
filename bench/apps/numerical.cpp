#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "apps/application.hpp"
#include "apps/inputs.hpp"

namespace yoke::bench {
namespace {

/// A matrix in compressed sparse rows.
struct SparseMatrix {
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<float> values;
};

/// The five-point Laplacian of a square grid, shifted to make it better conditioned.
SparseMatrix laplacian(int side) {
    SparseMatrix matrix;
    const int rows = side * side;
    for (int row = 0; row < rows; ++row) {
        for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
            if (column < 0 || column >= rows) continue;
            matrix.columns.push_back(column);
            matrix.values.push_back(column == row ? 4.01F : -1.0F);
        }
        matrix.starts.push_back(static_cast<int>(matrix.columns.size()));
    }
    return matrix;
}

/// One grid of a multigrid solver.
struct Level {
    int side;
    ArrayId u;
    ArrayId f;
    ArrayId scratch;
};

/// Improves the first level's `u` with the help of the coarser levels after it.
void v_cycle(Host& host, std::span<const Level> levels) {
    const Level& fine = levels.front();
    const Range grid = tiles(fine.side, fine.side);
    const auto relax_twice = [&] {
        host.run("relax", grid, {fine.u, fine.f, fine.scratch, fine.side});
        host.run("relax", grid, {fine.scratch, fine.f, fine.u, fine.side});
    };
    relax_twice();
    if (levels.size() == 1) return;
    const Level& coarse = levels[1];
    host.run("coarsen", tiles(coarse.side, coarse.side),
             {fine.u, fine.f, coarse.u, coarse.f, fine.side});
    v_cycle(host, levels.subspan(1));
    host.run("correct", grid, {coarse.u, fine.u, fine.side});
    relax_twice();
}

}  // namespace

Application product_app(const Machine& machine) {
    const int n = machine.pick(48, 256, 4096);
    const auto matrix = tabulate<float>(n * n, [](int i) { return random_below(8, i); });
    const auto run = [=](Host& host, Answer& answer) {
        const ArrayId a = host.make(matrix);
        const ArrayId b = host.make(matrix);
        const ArrayId c = host.make(matrix);
        host.run("product", tiles(n, n), {a, b, c, n});
        host.get(c, answer.floats);
    };
    return {.floats = matrix.size(), .run = run};
}

Application elimination_app(const Machine& machine) {
    const int n = machine.pick(32, 128, 2048);
    // The heavy diagonal makes pivoting needless.
    const auto matrix = tabulate<float>(
        n * n, [=](int i) { return (i / n == i % n ? n : 0) + random_below(100, i) / 100.0; });
    const auto run = [=, zeros = std::vector<float>(n * n)](Host& host, Answer& answer) {
        const ArrayId a = host.make(matrix);
        const ArrayId multipliers = host.make(zeros);
        for (int step = 0; step < n - 1; ++step) {
            host.run("multipliers", line(n, 64), {multipliers, a, n, step});
            host.run("eliminate", tiles(n, n), {multipliers, a, n, step});
        }
        host.get(a, answer.floats);
    };
    return {.floats = matrix.size(), .run = run};
}

Application gradients_app(const Machine& machine) {
    const int side = machine.pick(16, 64, 1024);
    const int steps = machine.pick(5, 300, 300);
    const int n = side * side;
    const auto b = tabulate<float>(n, [](int i) { return random_below(100, i) / 100.0; });
    const auto run = [=, matrix = laplacian(side), zeros = std::vector<float>(n)](Host& host,
                                                                                  Answer& answer) {
        std::array<float, 256> sums{};
        const ArrayId starts = host.make(matrix.starts);
        const ArrayId columns = host.make(matrix.columns);
        const ArrayId values = host.make(matrix.values);
        const ArrayId x = host.make(zeros);
        const ArrayId r = host.make(b);
        const ArrayId p = host.make(b);
        const ArrayId q = host.make(zeros);
        const ArrayId partial_sums = host.make(sums);
        const auto dot = [&](ArrayId left, ArrayId right) {
            host.run("partial_dot", line(256 * 256, 256), {left, right, partial_sums, n});
            host.get(partial_sums, sums);
            return std::accumulate(sums.begin(), sums.end(), 0.0);
        };
        const Range rows = line(n, 256);
        double residual = dot(r, r);
        for (int step = 0; step < steps; ++step) {
            host.run("spmv", rows, {starts, columns, values, p, q, n});
            const auto alpha = static_cast<float>(residual / dot(p, q));
            host.run("axpby", rows, {alpha, p, 1.0F, x, n});
            host.run("axpby", rows, {-alpha, q, 1.0F, r, n});
            const double previous = std::exchange(residual, dot(r, r));
            host.run("axpby", rows, {1.0F, r, static_cast<float>(residual / previous), p, n});
        }
        host.get(x, answer.floats);
    };
    return {.floats = b.size(), .run = run};
}

Application multigrid_app(const Machine& machine) {
    const int n = machine.pick(64, 128, 2048);
    const int cycles = machine.pick(2, 80, 80);
    const auto f = tabulate<float>(n * n, [](int i) { return random_below(100, i) / 1e4; });
    const auto run = [=, zeros = std::vector<float>(n * n)](Host& host, Answer& answer) {
        std::vector<Level> levels;
        for (int side = n; side >= 16; side /= 2) {
            const auto blank = std::span(zeros).first(side * side);
            levels.push_back(
                {side, host.make(blank), host.make(side == n ? f : blank), host.make(blank)});
        }
        for (int cycle = 0; cycle < cycles; ++cycle) v_cycle(host, levels);
        host.get(levels.front().u, answer.floats);
    };
    return {.floats = f.size(), .run = run};
}

Application wave_app(const Machine& machine) {
    const int n = machine.pick(32, 128, 2048);
    const int steps = machine.pick(20, 2000, 2000);
    const auto signal = tabulate<float>(steps, [](int step) { return std::sin(step / 9.0); });
    const auto run = [=, zeros = std::vector<float>(n * n)](Host& host, Answer& answer) {
        ArrayId now = host.make(zeros);
        ArrayId before = host.make(zeros);
        const ArrayId source = host.make(signal);
        for (int step = 0; step < steps; ++step) {
            host.run("wave", tiles(n, n), {now, before, source, n, step});
            std::swap(now, before);
        }
        host.get(now, answer.floats);
    };
    return {.floats = static_cast<std::size_t>(n) * n, .run = run};
}

}  // namespace yoke::bench
