#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "fl/assets/assets.hpp"
#include "fl/assets/wave.hpp"
#include "fl/assets/wave_patterns.hpp"
#include "fl/language/limits.hpp"

namespace yoke::fl::detail {
namespace {

constexpr std::uint64_t max_attempts = 1000;
/// Of cells times patterns, which sets both the time and the memory of an attempt.
constexpr std::uint64_t max_choices = std::uint64_t{1} << 25;
/// Of choices in all attempts, where ranking a cell counts as `choices_per_cell`.
constexpr std::uint64_t max_work = std::uint64_t{1} << 30;
constexpr std::uint64_t choices_per_cell = 32;

void require_within(const char* name, int value, int min, int max) {
    if (value >= min && value <= max) return;
    throw ArgumentError(
        fmt::format("wfc: {} is {}, but must be from {} to {}", name, value, min, max));
}

CellGrid checked_grid(const WaveSettings& settings) {
    require_within("N", settings.n, 1, limits::wave_window);
    const int margin = settings.periodic_output ? 0 : settings.n - 1;
    require_within("the width", settings.width, margin + 1, limits::wave_side);
    require_within("the height", settings.height, margin + 1, limits::wave_side);
    require_within("the symmetry", settings.symmetry, 1, 8);
    require_within("the limit", settings.limit, 0, std::numeric_limits<int>::max());
    return {static_cast<std::size_t>(settings.width - margin),
            static_cast<std::size_t>(settings.height - margin), settings.periodic_output};
}

/// Gives each pixel the mean of the patterns that cover it. Decided ones all agree.
void change_texture(Image& image, const Wave& wave, const PatternSet& set, CellGrid grid,
                    std::size_t n) {
    using Sum = std::array<std::uint64_t, 4>;  // Red, green, blue and how many.
    const std::size_t width = image.size.width;
    const std::size_t height = image.size.height;
    std::vector<Sum> sums(width * height);
    std::vector<std::size_t> covered(n * n);
    for (std::size_t cell = 0; cell < grid.cells(); ++cell) {
        for (std::size_t i = 0; i < covered.size(); ++i) {
            covered[i] = (cell / grid.columns + i / n) % height * width +
                         (cell % grid.columns + i % n) % width;
        }
        for (std::size_t pattern = 0; pattern < set.patterns.size(); ++pattern) {
            if (!wave.allows(cell, pattern)) continue;
            for (std::size_t i = 0; i < covered.size(); ++i) {
                Sum& sum = sums[covered[i]];
                for (std::size_t c = 0; c < 3; ++c) sum[c] += set.patterns[pattern].pixels[i][c];
                ++sum[3];
            }
        }
    }
    for (std::size_t i = 0; i < image.rgba.size(); ++i) {
        const Sum& sum = sums[i / 4];
        image.rgba[i] = static_cast<std::uint8_t>(i % 4 == 3 ? 255 : sum[i % 4] / sum[3]);
    }
}

}  // namespace

Image collapse_wave(const Image& sample, const WaveSettings& settings, Stream stream) {
    const CellGrid grid = checked_grid(settings);
    const PatternSet set = patterns_of(sample, settings);
    const std::size_t patterns = set.patterns.size();
    if (grid.cells() * patterns > max_choices) {
        throw ArgumentError(
            fmt::format("wfc: {} cells x {} patterns is past the limit of {}: use a "
                        "smaller grid or a simpler sample, or lower the symmetry",
                        grid.cells(), patterns, max_choices));
    }
    const int count = static_cast<int>(patterns);
    const Wave start(set, grid, (settings.ground % count + count) % count);
    if (settings.retries && start.is_contradicted()) {
        throw ArgumentError(
            fmt::format("wfcf: the sample's patterns cannot fill a {}x{} grid: "
                        "change the ground, the size or the periodic flags",
                        settings.width, settings.height));
    }

    const Size size{static_cast<std::uint32_t>(settings.width),
                    static_cast<std::uint32_t>(settings.height)};
    Image image{size, std::vector<std::uint8_t>(size.bytes())};
    const std::uint64_t attempts =
        std::min(max_attempts, max_work / (grid.cells() * (patterns + choices_per_cell)));
    std::uint32_t drawn = 0;
    for (std::uint64_t attempt = 0; attempt < attempts; ++attempt) {
        Wave wave = start;
        wave.collapse(settings.limit, [&] { return stream.word(drawn++); });
        if (!wave.is_contradicted()) change_texture(image, wave, set, grid, settings.n);
        if (!wave.is_contradicted() || !settings.retries) return image;
    }
    throw Error(
        fmt::format("wfcf: all {} attempts ended with a cell that no pattern fits: use a "
                    "smaller grid, a lower N or another seed",
                    attempts));
}

}  // namespace yoke::fl::detail
