#include <algorithm>
#include <cmath>
#include <set>

#include "fl/assets/assets.hpp"
#include "support/rig.hpp"

namespace yoke::fl::detail {
namespace {

using test::refuses;

/// Each character is a pixel's red.
using Rows = std::vector<std::string>;

const Rows rooms{"......", ".###..", ".#o#..", ".###..", "......"};
const Rows meadow{".....", "..*..", "..|..", "#####"};
const Rows chequers{"#.", ".#"};
const Rows tangle{"abca", "cabb", "bcac", "abcb"};

Image picture(const Rows& rows) {
    Image image{
        {static_cast<std::uint32_t>(rows[0].size()), static_cast<std::uint32_t>(rows.size())}, {}};
    for (const std::string& row : rows) {
        for (const char c : row) {
            image.rgba.insert(image.rgba.end(), {static_cast<std::uint8_t>(c), 1, 2, 255});
        }
    }
    return image;
}

Image collapse(const Rows& sample, const WaveSettings& settings, std::uint32_t seed = 0) {
    return collapse_wave(picture(sample), settings, Stream::of(seed, 1));
}

bool is_blank(const Image& image) {
    return std::ranges::all_of(image.rgba, [](std::uint8_t byte) { return byte == 0; });
}

/// The overlapping model as it is defined, with no thought for speed.
class PlainModel {
public:
    PlainModel(const Rows& sample, const WaveSettings& settings)
        : settings_(settings),
          n_(settings.n),
          columns_(settings.width - (settings.periodic_output ? 0 : n_ - 1)),
          rows_(settings.height - (settings.periodic_output ? 0 : n_ - 1)) {
        const int width = static_cast<int>(sample[0].size());
        const int height = static_cast<int>(sample.size());
        const int margin = settings.periodic_input ? 0 : n_ - 1;
        for (int top = 0; top < height - margin; ++top) {
            for (int left = 0; left < width - margin; ++left) {
                Rows window(n_);
                for (int i = 0; i < n_ * n_; ++i) {
                    window[i / n_] += sample[(top + i / n_) % height][(left + i % n_) % width];
                }
                count_variants(window);
            }
        }
        const int count = static_cast<int>(patterns_.size());
        const int ground = (settings.ground + count) % count;
        cells_.resize(columns_ * rows_);
        for (int cell = 0; cell < columns_ * rows_; ++cell) {
            for (int p = 0; p < count; ++p) {
                const bool is_bottom = cell / columns_ == rows_ - 1;
                if (ground == 0 || (p == ground) == is_bottom) cells_[cell].push_back(p);
            }
        }
    }

    Image run(Stream stream) {
        auto drawn = static_cast<std::uint32_t>(cells_.size());
        propagate();
        for (int picks = 0; settings_.limit == 0 || picks < settings_.limit; ++picks) {
            std::set<std::tuple<long, std::uint32_t, std::size_t>> undecided;
            for (std::uint32_t cell = 0; cell < cells_.size(); ++cell) {
                if (cells_[cell].size() < 2) continue;
                undecided.emplace(std::lround(1e6 * entropy(cells_[cell])), stream.word(cell),
                                  cell);
            }
            if (undecided.empty()) break;
            std::vector<int>& cell = cells_[std::get<2>(*undecided.begin())];
            std::vector<int> urn;
            for (const int p : cell) urn.insert(urn.end(), weights_[p], p);
            cell = {urn[stream.word(drawn++) * urn.size() >> 32]};
            propagate();
        }
        return image();
    }

private:
    void count_variants(Rows window) {
        for (int variant = 0; variant < settings_.symmetry; ++variant) {
            Rows mirror = window;
            for (std::string& row : mirror) std::ranges::reverse(row);
            const Rows& pattern = variant % 2 == 0 ? window : mirror;
            const std::size_t p = std::ranges::find(patterns_, pattern) - patterns_.begin();
            if (p == patterns_.size()) patterns_.push_back(pattern);
            weights_.resize(patterns_.size());
            ++weights_[p];
            // The mirror's transpose is a quarter turn anticlockwise.
            for (int i = 0; variant % 2 == 1 && i < n_ * n_; ++i) {
                window[i / n_][i % n_] = mirror[i % n_][i / n_];
            }
        }
    }

    double entropy(const std::vector<int>& cell) const {
        double total = 0;
        for (const int p : cell) total += weights_[p];
        double sum = 0;
        for (const int p : cell) sum -= weights_[p] / total * std::log(weights_[p] / total);
        return sum;
    }

    bool agree(int p, int q, int dx, int dy) const {
        for (int y = std::max(dy, 0); y < n_ + std::min(dy, 0); ++y) {
            for (int x = std::max(dx, 0); x < n_ + std::min(dx, 0); ++x) {
                if (patterns_[p][y][x] != patterns_[q][y - dy][x - dx]) return false;
            }
        }
        return true;
    }

    std::size_t prune(int cell, int dx, int dy) {
        const int x = cell % columns_ + dx;
        const int y = cell / columns_ + dy;
        const bool is_outside = x < 0 || y < 0 || x == columns_ || y == rows_;
        if (is_outside && !settings_.periodic_output) return 0;
        const auto other = cells_[(y + rows_) % rows_ * columns_ + (x + columns_) % columns_];
        return std::erase_if(cells_[cell], [&](int p) {
            return std::ranges::none_of(other, [&](int q) { return agree(p, q, dx, dy); });
        });
    }

    void propagate() {
        for (std::size_t pruned = 1; pruned > 0;) {
            pruned = 0;
            for (int cell = 0; cell < columns_ * rows_; ++cell) {
                for (const int d : {-1, 1}) pruned += prune(cell, d, 0) + prune(cell, 0, d);
            }
        }
    }

    Image image() const {
        const int width = settings_.width;
        std::vector<int> sums(width * settings_.height);
        std::vector<int> counts(sums.size());
        for (int cell = 0; cell < columns_ * rows_; ++cell) {
            for (int i = 0; i < n_ * n_; ++i) {
                const int pixel = (cell / columns_ + i / n_) % settings_.height * width +
                                  (cell % columns_ + i % n_) % width;
                for (const int p : cells_[cell]) sums[pixel] += patterns_[p][i / n_][i % n_];
                counts[pixel] += static_cast<int>(cells_[cell].size());
            }
        }
        Image result = picture(Rows(settings_.height, std::string(width, ' ')));
        for (std::size_t i = 0; i < sums.size(); ++i) {
            if (counts[i] == 0) {
                std::fill_n(&result.rgba[4 * i], 4, 0);
            } else {
                result.rgba[4 * i] = static_cast<std::uint8_t>(sums[i] / counts[i]);
            }
        }
        return result;
    }

    WaveSettings settings_;
    int n_;
    int columns_;
    int rows_;
    std::vector<Rows> patterns_;
    std::vector<int> weights_;
    std::vector<std::vector<int>> cells_;
};

TEST(Wave, MatchesThePlainModel) {
    constexpr std::uint32_t cases = 120;
    std::uint32_t blanks = 0;
    for (std::uint32_t seed = 0; seed < cases; ++seed) {
        std::uint32_t drawn = 0;
        const auto below = [&](std::uint32_t bound) {
            return static_cast<int>(Stream::of(seed, 2).word(drawn++) % bound);
        };
        const Rows sample = std::array{rooms, meadow, tangle}[below(3)];
        const WaveSettings settings{.n = 1 + below(3),
                                    .width = 3 + below(4),
                                    .height = 3 + below(3),
                                    .periodic_input = below(3) > 0,
                                    .periodic_output = below(2) > 0,
                                    .symmetry = 1 + below(8),
                                    .ground = below(4) == 0 ? below(7) - 2 : 0,
                                    .limit = below(3) == 0 ? below(4) : 0};
        const Image image = collapse(sample, settings, seed);
        EXPECT_EQ(image, PlainModel(sample, settings).run(Stream::of(seed, 1))) << seed;
        if (is_blank(image)) ++blanks;
    }
    EXPECT_GT(blanks, 0);
    EXPECT_LT(blanks, cases / 2);
}

TEST(Wave, EveryWindowOfALargeResultIsInTheSample) {
    const auto windows = [](const Image& image) {
        const auto [width, height] = image.size;
        std::set<std::vector<int>> all;
        for (std::uint32_t pixel = 0; pixel < width * height; ++pixel) {
            std::vector<int> window(9);
            for (std::uint32_t i = 0; i < 9; ++i) {
                window[i] = image.rgba[4 * ((pixel / width + i / 3) % height * width +
                                            (pixel + i % 3) % width)];
            }
            all.insert(window);
        }
        return all;
    };
    const WaveSettings settings{3, 60, 50, true, true, 1, 0, 0, true};
    const Image image = collapse(rooms, settings);
    EXPECT_THAT(windows(image), testing::IsSubsetOf(windows(picture(rooms))));
    EXPECT_EQ(collapse(rooms, settings), image);
    EXPECT_NE(collapse(rooms, settings, 1), image);
}

TEST(Wave, RetriesResolveAContradiction) {
    WaveSettings settings{2, 9, 9, true, true, 1};
    std::uint32_t seed = 0;
    while (seed < 100 && !is_blank(collapse(tangle, settings, seed))) ++seed;
    ASSERT_LT(seed, 100);
    settings.retries = true;
    EXPECT_FALSE(is_blank(collapse(tangle, settings, seed)));
}

TEST(Wave, WhatCanNeverFitIsBlankOrAnError) {
    EXPECT_TRUE(is_blank(collapse(chequers, {2, 5, 5, true, true})));
    const auto retrying = [](WaveSettings settings) {
        settings.retries = true;
        return [settings] { collapse(chequers, settings); };
    };
    EXPECT_THAT(retrying({2, 5, 5, true, true}), refuses<Error>("1000 attempts"));
    EXPECT_THAT(retrying({2, 5, 5, false, true}), refuses("cannot fill a 5x5"));
}

TEST(Wave, SettingsPastTheLimitsAreRefused) {
    const auto with = [](WaveSettings settings) { return [=] { collapse(rooms, settings); }; };
    EXPECT_THAT(with({0, 8, 8}), refuses("N is 0"));
    EXPECT_THAT(with({3, 2, 8}), refuses("width is 2", "from 3"));
    EXPECT_THAT(with({3, 8, 1025}), refuses("height", "1024"));
    EXPECT_THAT(with({3, 8, 8, true, true, 9}), refuses("symmetry"));
    EXPECT_THAT(with({3, 8, 8, true, true, 1, 0, -1}), refuses("limit"));
    EXPECT_THAT(with({6, 8, 8}), refuses("no window"));
    EXPECT_THAT(with({4, 1024, 1024, true, true, 8}), refuses("patterns is past"));
}

}  // namespace
}  // namespace yoke::fl::detail
