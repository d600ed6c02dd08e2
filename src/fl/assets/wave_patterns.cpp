#include "fl/assets/wave_patterns.hpp"

#include <fmt/core.h>

#include <cstring>
#include <limits>
#include <string>
#include <unordered_map>
#include <utility>

namespace yoke::fl::detail {
namespace {

constexpr std::size_t max_patterns = std::numeric_limits<PatternId>::max();
constexpr std::uint64_t max_pixels_read = std::uint64_t{1} << 27;

using Window = std::vector<Colour>;

template <class ColourAt>
Window window_of(std::size_t width, std::size_t height, const ColourAt& colour_at) {
    Window window(width * height);
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) window[y * width + x] = colour_at(x, y);
    }
    return window;
}

std::string key_of(const Window& window) {
    std::string key;
    key.reserve(window.size() * sizeof(Colour));
    for (const Colour& colour : window) key.append(colour.begin(), colour.end());
    return key;
}

/// The pixels that a neighbour on one side also covers.
std::string overlap(const Window& window, std::size_t n, std::size_t side) {
    const std::size_t left = side == 1 ? 1 : 0;
    const std::size_t top = side == 3 ? 1 : 0;
    return key_of(
        window_of(side < 2 ? n - 1 : n, side < 2 ? n : n - 1,
                  [&](std::size_t x, std::size_t y) { return window[(top + y) * n + left + x]; }));
}

std::vector<Pattern> count_windows(const Image& sample, const WaveSettings& settings) {
    const std::size_t n = settings.n;
    const std::size_t width = sample.size.width;
    const std::size_t height = sample.size.height;
    const std::size_t margin = settings.periodic_input ? 0 : n - 1;
    if (width <= margin || height <= margin) {
        throw ArgumentError(fmt::format("wfc: the {}x{} sample has no window of {}x{}: lower N",
                                        width, height, n, n));
    }
    if (width * height * n * n * settings.symmetry > max_pixels_read) {
        throw ArgumentError(fmt::format(
            "wfc: the {}x{} sample is too large: its pixels x N x N x symmetry may be at most {}",
            width, height, max_pixels_read));
    }

    std::vector<Pattern> patterns;
    std::unordered_map<std::string, std::size_t> known;
    const auto count = [&](const Window& window) {
        const auto [entry, is_new] = known.try_emplace(key_of(window), patterns.size());
        if (is_new) patterns.push_back({window});
        if (patterns.size() > max_patterns) {
            throw ArgumentError(
                fmt::format("wfc: the sample has over {} distinct patterns: use a "
                            "smaller one, or fewer colours",
                            max_patterns));
        }
        ++patterns[entry->second].weight;
    };
    for (std::size_t top = 0; top < height - margin; ++top) {
        for (std::size_t left = 0; left < width - margin; ++left) {
            Window window = window_of(n, n, [&](std::size_t x, std::size_t y) {
                const std::size_t pixel = (top + y) % height * width + (left + x) % width;
                Colour colour{};
                std::memcpy(colour.data(), &sample.rgba[4 * pixel], colour.size());
                return colour;
            });
            const auto mirrored = [&](auto x, auto y) { return window[y * n + n - 1 - x]; };
            const auto turned = [&](auto x, auto y) { return window[x * n + n - 1 - y]; };
            for (int variant = 0; variant < settings.symmetry; ++variant) {
                if (variant % 2 == 1) {
                    count(window_of(n, n, mirrored));
                    continue;
                }
                if (variant > 0) window = window_of(n, n, turned);
                count(window);
            }
        }
    }
    return patterns;
}

}  // namespace

PatternSet patterns_of(const Image& sample, const WaveSettings& settings) {
    PatternSet set{count_windows(sample, settings), {}};
    for (std::size_t side = 0; side < side_count; ++side) {
        std::unordered_map<std::string, std::uint32_t> known;
        const auto edge_of = [&](const Pattern& pattern, std::size_t facing) {
            const auto [entry, is_new] =
                known.try_emplace(overlap(pattern.pixels, settings.n, facing),
                                  static_cast<std::uint32_t>(set.edges.size()));
            if (is_new) set.edges.push_back({side, 0, {}});
            return entry->second;
        };
        for (std::size_t id = 0; id < set.patterns.size(); ++id) {
            Pattern& pattern = set.patterns[id];
            pattern.edges[side] = edge_of(pattern, side);
            ++set.edges[pattern.edges[side]].patterns;
            const std::uint32_t needed = edge_of(pattern, side ^ 1);
            set.edges[needed].matches.push_back(static_cast<PatternId>(id));
        }
    }
    return set;
}

}  // namespace yoke::fl::detail
