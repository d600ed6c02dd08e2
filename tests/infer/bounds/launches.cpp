#include "infer/bounds/launches.hpp"

#include <algorithm>

namespace yoke::test {
namespace {

using detail::Grid;
using Launches = std::vector<SampleLaunch>;

std::uint64_t whole_groups(Number size, Number group) {
    return static_cast<std::uint64_t>((size + group - 1) / group * group);
}

void add(Launches& launches, const Launches& more) {
    launches.insert(launches.end(), more.begin(), more.end());
}

/// For any size.
Launches guarded_launches(Number n) {
    const Number h = n - 7;
    const Number nn = n * n;
    const Grid all = line(n);
    const Grid square = plane(n, n);
    const Grid cube{3, {}, {square.size[0], square.size[0], whole_groups(n, 2)}, {16, 4, 2}};
    Launches launches{
        {"guarded_size", all, {n, n}},
        {"guarded_uint", all, {n, n}},
        {"unsigned_trick", all, {n, n, n}},
        {"by_group", all, {n, n}},
        {"mixed_ids", all, {n, n}},
        {"vectors", all, {n, n, n}},
        {"flat_guard", square, {nn - 3, n, nn - 3}},
        {"with_mad24", plane(n, h), {n * h, n, h}},
        {"lower_triangle", square, {nn, nn, n}},
        {"covariance", all, {nn, n * h, n, h}},
        {"packed_lower", square, {n * (n + 1) / 2, n}},
        {"packed_upper", square, {n * (n + 1) / 2, n}},
        {"backwards", all, {nn, n, n}},
        {"down_to_zero", line(64), {64 * n, n}},
        {"ragged_tiles", square, {nn, nn, n}},
        {"walking_pointer", all, {nn, n, n}},
        {"pointer_to_end", line(64), {64 * n, n}},
        {"overlapping_tiles", line(2 * n), {n, n, n, 5}},
        {"stages", all, {n, n}},
        {"grid_stride", line(128), {nn, nn}},
        {"chunks", line(128), {nn, nn}},
        {"row_per_group", line(64 * h), {n * h, h, n}},
        {"sieve", all, {n, n}},
        {"divisors", all, {n, nn}},
        {"clamped", plane(n, h), {n * h, n * h, n, h, 2}},
        {"skipping", plane(n, h), {n * h, n * h, 25, n, h, 2}},
        {"periodic", plane(n, h), {n * h, n * h, n, h}},
        {"mirrored", all, {n, n, n}},
        {"edges_apart", square, {nn, nn, n}},
        {"flat_stencil", line(n * h), {n * h, n * h, n, h}},
        {"flat_volume", line(nn * n), {nn * n, nn * n, n}},
        {"volume", cube, {nn * h, nn * h, n, n, h}},
        {"halved", square, {nn / 4, nn, n}},
        {"convolve", all, {n, n, n, 9}},
        {"causal", all, {n, n, n, 9}},
        {"by_columns", line(n * h), {n * h, h, h, n * h}},
        {"by_subtraction", line(n * h), {n * h, n * h, n, h}},
        {"regions", line(192), {nn, 3, nn}},
        {"symmetric", square, {n * (n + 1) / 2, n, n}},
        {"off_diagonal", square, {nn - n, n}},
        {"banded", all, {7 * n, n, n, 3}},
        {"run_heads", all, {n, n, n}},
        {"merge_runs", line(n / 8), {n, n, n, 8}},
        {"row_per_warp", line(32 * h), {n * h, h, h, n}},
        {"halo_loads", all, {n, n, n}},
        {"either_edge", square, {nn, n}},
        {"wrapped_by_tests", all, {n, n, n}},
        {"pooled", line(3 * nn / 4), {3 * nn, 3 * nn / 4, n, 3}},
        {"tails", all, {h, h}},
        {"cyclic_reduction", all, {n, n, 4}},
        {"paired_off", all, {n, n, 8}},
        {"short_counter", line(64), {64 * n, n}},
        {"two_strides", plane(32, 32), {n * h, n, h}},
        {"mixed_signs", all, {n * h, n, h}},
        {"ell", all, {n, n, n, n}},
        {"hashed", all, {n, n}},
    };
    for (const Number k : {Number{0}, Number{1}, n / 2, n - 2, n - 1}) {
        add(launches, {{"lu_row", line(n - k), {nn, k, n}},
                       {"lu_update", square, {nn, k, n}},
                       {"anti_diagonal", all, {nn, n, 2 * k}},
                       {"cut_diagonal", all, {nn, n, 2 * k}},
                       {"path_row", all, {nn, n, n, n, k}},
                       {"odd_even", line(n / 2), {n, n, k}},
                       {"red_black", plane(n / 2, n), {nn, n, k % 2}}});
    }
    return launches;
}

/// For a multiple of 128.
Launches unguarded_launches(Number n) {
    const Number nn = n * n;
    const Grid all = line(n);
    Launches launches{
        {"saxpy", all, {2, n, n}},
        {"tiled_product", plane(n, n), {nn, nn, nn, n}},
        {"two_at_a_time", line(320), {nn, 5, nn}},
        {"body_tiles", all, {n, n}},
        {"skewed_tiles", plane(n, n), {nn, nn, n}},
        {"in_group", all, {n}},
        {"own_at_edges", plane(n, 32), {n * 32 * 5, n * 32 * 5, n, 32, 5}},
        {"gather", all, {n, 1, n}},
        {"histogram", all, {n, 10, 100, 7}},
        {"radix", all, {n, 16 * n / 64, 8}},
        {"flagged", all, {n, n}},
        {"append", all, {n, 1, 0}},
    };
    for (Number k = 1; 16 * k < n; k += 3) {
        add(launches,
            {{"lu_tiles", plane(n - 16 * k, n - 16 * k), {nn, n, 16 * (k - 1)}},
             {"lu_diagonal", line(16, 16), {nn, n, 16 * k}},
             {"perimeter", line(2 * (n - 16 * k), 32), {nn, n, 16 * (k - 1)}},
             {"floyd", plane(n, n), {nn, n, 16 * k}},
             {"alignment_tiles", line(16 * (k + 1), 16), {nn + 2 * n + 1, n + 1, k + 1}}});
    }
    const Grid half = line(n / 2);
    for (Number bit = 0, s = 1; n % (2 * s) == 0; ++bit, s *= 2) {
        add(launches, {{"stockham", half, {n, n, s}},
                       {"butterfly", half, {n, n / 2, n, bit}},
                       {"by_division", half, {n, s}},
                       {"bitonic_pairs", half, {n, s}},
                       {"with_bit_clear", all, {n, s}},
                       {"with_bit_set", all, {n, s}},
                       {"scan_step", all, {n - 3, n - 3, n - 3, bit}},
                       {"up_sweep", half, {n, n, s}},
                       {"flipped", half, {n, 2 * s}},
                       {"by_halves", half, {n, s}},
                       {"interleaved", all, {n, s}},
                       {"masked", all, {n, n, 2 * s}},
                       {"bit_reverse", all, {n, n, bit}}});
    }
    return launches;
}

}  // namespace

Grid line(Number size, Number group) {
    return {1, {}, {whole_groups(size, group), 1, 1}, {static_cast<std::uint64_t>(group), 1, 1}};
}

Grid plane(Number width, Number height) {
    return {2, {}, {whole_groups(width, 16), whole_groups(height, 16), 1}, {16, 16, 1}};
}

std::vector<SampleLaunch> application_launches() {
    Launches launches;
    for (const Number n : {2048, 128}) {
        const Number nn = n * n;
        for (const Number t : {Number{0}, Number{1}, n / 2, n - 2}) {
            add(launches, {{"multipliers", line(n), {nn, nn, n, t}},
                           {"eliminate", plane(n, n), {nn, nn, n, t}},
                           {"wave", plane(n, n), {nn, nn, n - 1, n, t}}});
        }
        for (const Number d : {Number{2}, Number{3}, n - 1, n, n + 1, n + 70, 2 * n - 2}) {
            const Number first = std::max<Number>(1, d - n + 1);
            launches.push_back(
                {"diagonal", line(std::min(n - 1, d - 1) - first + 1), {nn, nn, n, d, first}});
        }
        for (Number stride = 1; stride < nn; stride *= 2)
            launches.push_back({"exchange", line(nn, 256), {nn, 2 * stride, stride}});
        add(launches, {{"visit", line(nn, 256), {4 * nn, nn, 1, nn, 7}},
                       {"spmv", line(nn, 256), {nn + 1, 5 * nn, 5 * nn, nn, nn, nn}},
                       {"partial_dot", line(65536, 256), {nn, nn, 256, nn}},
                       {"axpby", line(nn, 256), {1, nn, 1, nn, nn}},
                       {"batch_sums", line(64 * (n + 1)), {64 * (n + 1), n + 1}},
                       {"product", plane(n, n), {nn, nn, nn, n}}});
    }
    return launches;
}

std::vector<SampleLaunch> ordinary_launches() {
    Launches launches;
    for (const Number n : {100, 256}) add(launches, guarded_launches(n));
    for (const Number n : {256, 384}) add(launches, unguarded_launches(n));
    return launches;
}

}  // namespace yoke::test
