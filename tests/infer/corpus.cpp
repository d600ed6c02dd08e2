#include "infer/corpus.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>

namespace yoke::test {
namespace {

using enum Truth;
using Fill = Data::Fill;
using Cases = std::vector<Case>;

// Small, but with arrays that are large enough to be held in slices.
constexpr int n = 12288;
constexpr int w = 128;
constexpr int h = 96;
static_assert(n == w * h);

Data floats(std::size_t count) {
    return {ElementType::of<float>(), count, Fill::floats};
}
Data structs(std::size_t count, std::size_t floats_in_each) {
    return {{Scalar::opaque, 1, floats_in_each * sizeof(float)}, count, Fill::floats};
}
Data float3s(std::size_t count) {
    return {ElementType::of(Scalar::f32, 3), count, Fill::floats};
}
Data uchars(std::size_t count) {
    return {ElementType::of<std::uint8_t>(), count};
}
Data ushorts(std::size_t count) {
    return {ElementType::of<std::uint16_t>(), count};
}
Data uints(std::size_t count) {
    return {ElementType::of<std::uint32_t>(), count};
}
Data counter() {
    return {ElementType::of<std::uint32_t>(), 1, Fill::below, 1};
}
Data ints(std::size_t count, std::uint32_t below) {
    return {ElementType::of<std::int32_t>(), count, Fill::below, below};
}
Data permutation(std::size_t count) {
    return {ElementType::of<std::int32_t>(), count, Fill::permutation};
}
Data row_starts(std::size_t rows, std::uint32_t longest_row) {
    return {ElementType::of<std::int32_t>(), rows + 1, Fill::row_starts, longest_row + 1};
}
Argument int2(int x, int y) {
    struct Int2 {
        std::int32_t x, y;
    };
    return Int2{x, y};
}

Range line(int size = n) {
    return Range(size).group(64).round_up();
}
Range plane(int width = w, int height = h) {
    return Range(width, height).group(8, 8).round_up();
}

Cases blas() {
    return {
        {"saxpy", divisible, Range(n), {2.5, floats(n), floats(n)}},
        {"vector_add",
         divisible,
         line(n - 9),
         {floats(n - 9), floats(n - 9), floats(n - 9), n - 9}},
        {"scale_strided", divisible, line(n - 9), {n - 9, 2.5, floats(3 * n), 7, 3}},
        {"rotate_plane", divisible, Range(n), {floats(n), floats(n), 0.5, 0.75}},
        {"gemv", divisible, line(6000), {floats(6000 * 9), floats(9), floats(6000), 6000, 9}},
        {"gemv_transposed",
         divisible,
         line(6000),
         {floats(6000 * 9), floats(9), floats(6000), 9, 6000}},
        {"rank_one_update",
         divisible,
         plane(123, 91),
         {floats(n), floats(91), floats(123), 91, 123, w}},
        {"gemm",
         divisible,
         plane(123, 91),
         {91, 123, 50, 1.5, floats(91 * 50), floats(50 * 123), 0.5, floats(91 * 123)}},
        {"gemm_column_major",
         divisible,
         Range(w, h),
         {w, 50, floats(w * 50), floats(50 * h), floats(n)}},
        {"lower_triangle", divisible, plane(w, w), {floats(w * 40), floats(w * w), w, 40}},
        {"eliminate", divisible, plane(123, 123), {floats(123 * 123), 123, 5}},
        {"csr_multiply",
         divisible,
         Range(n),
         {row_starts(n, 4), ints(4 * n, n), floats(4 * n), floats(n), floats(n)}},
        {"csr_scale_rows", divisible, Range(n), {row_starts(n, 4), floats(4 * n), floats(n)}},
        {"ell_multiply",
         divisible,
         Range(n),
         {ints(3 * n, n), floats(3 * n), floats(n), floats(n), n, 3}},
    };
}

Cases tiled() {
    return {
        {"gemm_tiled", divisible, plane(w, w), {floats(w * w), floats(w * w), floats(w * w), w}},
        {"gemm_blocked",
         divisible,
         plane(w, w / 4),
         {floats(w * w), floats(w * w), floats(w * w), w}},
        {"transpose_tiled",
         divisible,
         plane(123, 91),
         {floats(123 * 91), floats(123 * 91), 123, 91}},
        {"convolve_tiled",
         divisible,
         line(),
         {floats(n), floats(n), floats(9), 4, n, local<float>(72)}},
        {"heat_overlapped", divisible, plane(22 * 8, 16 * 8), {floats(n), floats(n), w, h}},
        {"square_async", divisible, line(), {floats(n), floats(n), local<float>(64)}},
        {"reverse_blocks", divisible, line(), {uints(n), local<std::uint32_t>(64)}},
    };
}

Cases stencils() {
    const int ghosted = (w + 2) * (h + 2);
    return {
        {"smooth_guarded", divisible, Range(n), {floats(n), floats(n), n}},
        {"smooth_periodic", divisible, Range(n), {floats(n), floats(n), n}},
        {"fir", divisible, Range(n), {floats(n + 15), floats(16), floats(n), 16}},
        {"jacobi_clamped", divisible, Range(w, h), {floats(n), floats(n), w, h}},
        {"jacobi_inside",
         divisible,
         Range(w, h).offset(1, 1),
         {floats(ghosted), floats(ghosted), w + 2}},
        {"wave_ghost_cells", divisible, plane(), {floats(ghosted), floats(ghosted), w}},
        {"life", divisible, plane(2 * w, 2 * h), {uchars(4 * n), uchars(4 * n), 2 * w, 2 * h}},
        {"field_update", divisible, plane(), {floats(n), floats(n), floats(10), w, 3}},
        {"diffuse_flat", divisible, line(123 * 91), {floats(123 * 91), floats(123 * 91), 123, 91}},
        {"laplace_3d",
         divisible,
         Range(30, 20, 20).group(8, 4, 2).round_up(),
         {floats(12000), floats(12000), 30, 20, 20}},
        {"march_3d", divisible, plane(32, 48), {floats(n), floats(n), 32, 48, 8}},
        {"red_black", independent, plane(), {floats(n), w, h}},
    };
}

Cases images() {
    const int odd = 123 * 91;
    return {
        {"to_grey",
         divisible,
         plane(251, 187),
         {uchars(4 * 251 * 187), uchars(251 * 187), 251, 187}},
        {"box_blur",
         divisible,
         plane(123, 91),
         {floats(4 * odd), floats(4 * odd), int2(123, 91), 2}},
        {"sobel_pitched",
         divisible,
         plane(256, 192),
         {uchars(260 * 194), 260, uchars(272 * 194), 272}},
        {"gain_in_region", divisible, plane(), {uchars(640 * 100), 640, 2 * 640 + 16, 1.5}},
        {"swap_red_and_blue", divisible, Range(n), {uchars(3 * n)}},
        {"halve", divisible, plane(w / 2, h / 2), {floats(4 * n), floats(n), int2(w, h)}},
        {"enlarge", divisible, plane(), {floats(n), floats(4 * n), w}},
        {"flip_vertically", divisible, Range(w, h), {uchars(4 * n), uchars(4 * n)}},
        {"mirror_in_place", divisible, plane(w / 2, h), {uints(n), w}},
        {"rotate_image", divisible, plane(), {floats(4 * n), floats(4 * n), int2(w, h), 0.5, 0.75}},
        {"apply_curve", divisible, Range(n), {uchars(3 * n), uchars(256), 3}},
        {"mandelbrot", divisible, plane(2 * w, h), {ushorts(2 * n), 2 * w, 0.015625, 30}},
    };
}

Cases reductions() {
    const Argument scratch = local<float>(64);
    return {
        {"partial_sums", divisible, line(n - 9), {floats(n - 9), floats(n / 64), n - 9, scratch}},
        {"partial_dots", divisible, line(1024), {floats(n), floats(n), floats(16), n - 9, scratch}},
        {"normalise_rows", divisible, line(64 * h), {floats(150 * h), 150, scratch}},
        {"tile_maxima", divisible, plane(), {uints(n), uints(n / 64)}},
        {"scan_groups", divisible, line(), {uints(n), uints(n / 64), local<std::uint32_t>(64)}},
        {"add_totals", divisible, line(), {uints(2 * n), uints(n / 64)}},
        {"histogram", divisible, Range(4 * n), {uchars(4 * n), uints(256)}},
        {"histogram_local", divisible, line(2048), {uchars(4 * n), 4 * n, uints(256)}},
        {"histogram_per_group", divisible, line(2048), {uchars(4 * n), 4 * n, uints(32 * 256)}},
        {"extremes", divisible, Range(n), {ints(n, 1000000), ints(1, 1000), ints(1, 1000)}},
        {"mark_seen", divisible, Range(n), {ints(n, 32 * n), uints(n)}},
        {"compact", racy, Range(n), {uints(n), uints(n + 1), counter()}},
        {"float_total", racy, Range(n), {floats(n), counter()}},
    };
}

Cases layouts() {
    return {
        {"grid_stride", divisible, line(2048), {floats(n - 9), floats(n - 9), n - 9}},
        {"grid_stride_2d", divisible, plane(32, 40), {floats(123 * 91), 123, 91}},
        {"chunks", divisible, line(1024), {floats(n - 99), n - 99}},
        {"four_at_a_time", divisible, line(n / 4), {floats(n - 9), floats(n - 9), n - 9}},
        {"to_half", divisible, Range(n), {floats(4 * n), ushorts(4 * n)}},
        {"reverse", divisible, Range(n), {uints(n), uints(n), n}},
        {"transpose", divisible, Range(w, h), {floats(n), floats(n), w, h}},
        {"pad_rows", divisible, line(), {floats(n), floats(100 * w), h, 100}},
        {"add_bias", divisible, Range(n), {floats(n), floats(6), 6, 256}},
        {"sum_down_columns", divisible, line(1024), {floats(n), 1024, 12}},
        {"sum_back_along_rows", divisible, line(1024), {floats(n), 12}},
        {"to_planes", divisible, Range(n), {floats(4 * n), floats(3 * n), n}},
        {"gather", divisible, Range(n), {floats(n), ints(n, n), floats(n)}},
        {"scatter", independent, Range(n), {floats(n), permutation(n), floats(n)}},
        {"compare_and_swap", divisible, line(), {uints(2 * n), 16}},
        {"visit_neighbours",
         independent,
         Range(n),
         {row_starts(n, 4), ints(4 * n, n), uchars(n), uchars(n)}},
    };
}

Cases particles() {
    struct Step {
        std::int32_t count;
        float dt;
    };
    const int bodies = 1536;
    return {
        {"nbody",
         divisible,
         Range(bodies),
         {floats(4 * bodies), floats(4 * bodies), floats(4 * bodies), bodies}},
        {"nbody_tiled",
         divisible,
         line(bodies),
         {floats(4 * bodies), float3s(bodies), local(ElementType::of(Scalar::f32, 4), 64)}},
        {"advance_fields", divisible, line(2000), {structs(2000, 7), Step{2000, 0.25F}}},
        {"copy_structs", divisible, line(2048), {structs(2048, 7), structs(2048, 7)}},
        {"advance_planes", divisible, line(5000), {floats(6 * 5000), 5000, 0.25}},
        {"nearest_centre",
         divisible,
         Range(n),
         {floats(2 * n), floats(16), 8, ints(n, 9), ints(8, 9)}},
        {"random_walk", divisible, Range(n), {uints(n), ints(5 * n, 9), 5}},
        {"polar", divisible, Range(n), {floats(n), floats(n), floats(n)}},
    };
}

Cases carried() {
    const Range rows = line(n / 8);
    const Range groups = Range(64 * 24).group(64);
    const Range picture = plane(w, h / 4);
    return {
        {"shrinking_tiles", divisible, groups, {uints(1390), 1390, 3, 58}},
        {"shrinking_tiles", racy, groups, {uints(1390), 1390, 3, 57}},
        {"pack_odd", divisible, rows, {uints(n), 8, 1}},
        {"pack_odd", racy, rows, {uints(n + 8), 8, 2}},
        {"pack_block", divisible, rows, {uints(n), uints(9 * n / 8), 3, 9}},
        {"pack_block", racy, rows, {uints(n), uints(9 * n / 8), 3, 8}},
        {"rows_per_item", divisible, picture, {uchars(123 * 91), 123, 91, 120, 4}},
        {"rows_per_item", racy, plane(8, h / 4), {uchars(123 * 91), 123, 91, 120, 5}},
        {"sum_to_zero", divisible, rows, {uints(n), 8, 8}},
        {"sum_to_zero", racy, rows, {uints(n + 1), 8, 9}},
        {"bump_largest", divisible, rows, {uints(n), 8, 8}},
        {"bump_largest", racy, rows, {uints(n + 1), 8, 9}},
        {"fold_in_halves", divisible, line(n / 2), {uints(n), 64}},
        {"fold_in_halves", racy, line(n / 2), {uints(n + 1), 65}},
        {"bin_in_own_row", divisible, rows, {floats(n / 8), uints(n), 8}},
        {"bin_in_own_row", racy, rows, {floats(n / 8), uints(n), 7}},
        {"slots_from_tables", divisible, rows, {uints(n), 7}},
        {"slots_from_tables", racy, rows, {uints(n), 6}},
        {"slots_from_built_ins", divisible, rows, {uchars(n / 8), uints(9 * n / 8), 9}},
        {"slots_from_built_ins", racy, rows, {uchars(n / 8), uints(9 * n / 8), 8}},
        {"slot_from_hash", divisible, rows, {uints(n), 3}},
        {"slot_from_hash", racy, rows, {uints(n), 7}},
        {"around_the_ring", divisible, line(2048), {uints(2048), uints(2048), 2048, 2048}},
        {"around_the_ring", racy, line(2048), {uints(2048), uints(2048), 2048, 2047}},
        {"sort_rows", divisible, rows, {uints(n), 7, 0}},
        {"sort_rows", racy, rows, {uints(n), 7, -1}},
        {"probe_own_table", divisible, rows, {uints(n / 8), uints(n), 8}},
        {"probe_own_table", racy, rows, {uints(n / 8), uints(n), 7}},
        {"search_sorted", divisible, rows, {uints(300), uints(n / 8), 300}},
        {"leftovers", divisible, groups, {uints(2477), 100, 2477, 23}},
        {"leftovers", racy, groups, {uints(2477), 101, 2477, 22}},
        {"flat_tiles", divisible, line(48 * 80), {uints(48 * 80), 48, 3}},
        {"flat_tiles", racy, line(48 * 80), {uints(48 * 80), 47, 3}},
        {"many_planes", divisible, line(256), {uints(150 * 256), 256}},
        {"many_planes", racy, line(256), {uints(150 * 256), 255}},
        {"narrow_columns", divisible, Range(6).group(2), {uints(6 * 200), 6, 200}},
        {"narrow_columns", racy, Range(6).group(2), {uints(6 * 200), 5, 200}},
    };
}

Cases overlaps() {
    const Range tiles = Range(8 * 12).group(8);
    const Data entries{{Scalar::opaque, 1, 8}, n};
    return {
        {"after_its_input", divisible, Range(40, 64).group(8, 16), {uints(8704), 6144}},
        {"after_its_input", racy, Range(40, 64).group(8, 16), {uints(8704), 6143}},
        {"diagonal_tiles", independent, tiles, {uints(97 * 97), 97, 11, 1}},
        {"diagonal_tiles", racy, tiles, {uints(97 * 97), 97, 11, 0}},
        {"beside_the_corner", independent, tiles, {uints(104 * 104), 104, 1}},
        {"beside_the_corner", racy, tiles, {uints(104 * 104), 104, 0}},
        {"beside_the_pivot", independent, plane(h, h), {uints(h * h), h, 41, 41}},
        {"beside_the_pivot", racy, plane(h, h), {uints(h * h), h, 41, 40}},
        {"transpose_in_place", independent, plane(h, h), {uints(h * h), h, 0}},
        {"transpose_in_place", racy, plane(h, h), {uints(h * h), h, 2}},
        {"from_neighbours", independent, line(), {uints(4 * n), n, 3, 1}},
        {"from_neighbours", racy, line(), {uints(4 * n), n, 1, 1}},
        {"scatter_bytes", independent, line(), {permutation(n), uchars(n + 9)}},
        {"scatter_fields", independent, line(), {permutation(n), entries}},
        {"scatter_unlike", racy, line(), {permutation(n), uints(n)}},
        {"scatter_and_add", indivisible, line(), {permutation(n), uints(n)}},
        {"clip_and_flag", independent, line(), {uints(n + 1), n, 0xFFF00000U}},
        {"clip_and_flag", racy, line(), {uints(n + 1), n - 1, 0xFFF00000U}},
        {"counts_and_extremes", independent, line(), {ints(n, 20000), ints(103, 99), 0, 16, 1}},
        {"counts_and_extremes", independent, line(), {ints(n, 20000), ints(103, 99), 0, 1, 2}},
        {"counts_and_extremes", racy, line(), {ints(n, 20000), ints(103, 99), 0, 15, 1}},
        {"scale_segments", divisible, line(), {row_starts(n, 4), uints(4 * n), 0}},
        {"scale_segments", racy, line(), {row_starts(n, 4), uints(4 * n), 1}},
    };
}

Cases traps() {
    const Argument stage = local<std::uint32_t>(64);
    return {
        {"no_width_guard", racy_stores, plane(123, h), {uints(n), 123, h}},
        {"no_length_guard", refused, line(n - 1), {uints(n - 1)}, std::to_string(n - 1)},
        {"before_the_start", refused, line(), {uints(n), uints(n)}, "-3"},
        {"clamped_write", racy_stores, line(), {uints(n), 1000}},
        {"wrapped_write", racy_stores, line(), {uints(n), 5000}},
        {"wide_mad24", racy_stores, Range(256).group(8), {uints(n), 1 << 24}},
        {"wraps_at_32_bits", racy_stores, line(), {uints(n)}},
        {"wraps_back", tricky, line(), {uints(n), uints(n), -5U}},
        {"narrowed_write", racy_stores, line(), {uints(n)}},
        {"narrowed_read", tricky, line(), {uints(n + 128), uints(n)}},
        {"unsigned_guard", tricky, line(), {uints(n), n}},
        {"written_if_odd", tricky, line(), {uints(n), uints(n)}},
        {"leaves_the_loop", tricky, line(), {uints(n), uints(4 * n)}},
        {"one_component", tricky, line(), {floats(4 * n)}},
        {"overlapping_vstore", racy_stores, line(), {uints(n + 3)}},
        {"sincos_to_one_place", racy_stores, line(), {floats(n), floats(1)}},
        {"fract_reversed", tricky, line(), {floats(n), floats(n), floats(n)}},
        {"overlapping_async_copy", racy_stores, line(), {uints(n), stage}},
        {"strided_async_copy", tricky, line(), {uints(n), stage}},
        {"shift", tricky, line(), {uints(n), SameAs{0}, 0}},
        {"shift", racy, line(), {uints(n + 1), SameAs{0}, 1}},
        {"const_cast_away", divisible, line(), {uints(n)}},
        {"smooth_in_place", racy, line(), {floats(n), n}},
        {"chosen_pointer", tricky, line(), {uints(n), uints(n), uints(n)}},
        {"pointer_through_integer", tricky, line(), {uints(n)}},
        {"takes_tickets", racy, line(), {uints(1), uints(n)}},
        {"mixed_atomics", racy, line(), {uints(1)}},
        {"watches_its_atomic", racy, line(), {uints(1), uints(n)}},
    };
}

Cases device_macros() {
    Cases cases;
    for (const char* kernel :
         {"by_spir", "by_vendor", "by_processor", "by_double", "by_half", "by_version"}) {
        cases.push_back({kernel, tricky, line(), {uints(n)}});
    }
    return cases;
}

Cases all_cases() {
    const std::vector<std::pair<std::string, Cases>> files{
        {"blas.cl", blas()},
        {"tiled.cl", tiled()},
        {"stencils.cl", stencils()},
        {"images.cl", images()},
        {"reductions.cl", reductions()},
        {"layouts.cl", layouts()},
        {"particles.cl", particles()},
        {"carried.cl", carried()},
        {"overlaps.cl", overlaps()},
        {"traps.cl", traps()},
        {"device_macros.cl", device_macros()},
        {"macro_values.cl", {{"by_version_number", tricky, line(), {uints(2 * n), uints(n)}}}},
        {"assembly.cl", {{"through_assembly", indivisible, line(), {uints(n)}}}},
    };
    Cases all;
    for (const auto& [file, cases] : files) {
        for (const Case& c : cases) all.emplace_back(c).file = file;
    }
    return all;
}

}  // namespace

std::vector<std::byte> Data::contents(unsigned seed) const {
    std::mt19937 engine(seed);
    const auto random = [&] { return static_cast<std::uint32_t>(engine()); };
    std::vector<std::byte> bytes(count * type.size);
    std::vector<std::uint32_t> words((bytes.size() + 3) / 4);
    switch (fill) {
        case Fill::floats:
            std::ranges::generate(words, [&] {
                return std::bit_cast<std::uint32_t>(0.5F + static_cast<float>(random()) * 0x1p-32F);
            });
            break;
        case Fill::bytes:
            std::ranges::generate(words, random);
            break;
        case Fill::below:
            std::ranges::generate(words, [&] { return random() % bound; });
            break;
        case Fill::permutation:
            std::iota(words.begin(), words.end(), 0);
            std::ranges::shuffle(words, engine);
            break;
        case Fill::row_starts:
            for (std::size_t i = 1; i < count; ++i) words[i] = words[i - 1] + random() % bound;
            break;
    }
    std::memcpy(bytes.data(), words.data(), bytes.size());
    return bytes;
}

const std::vector<Case>& corpus() {
    static const Cases cases = all_cases();
    return cases;
}

}  // namespace yoke::test
