#include "infer/image_reads.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

namespace yoke::detail {
namespace {

/// Hardware samples in fixed point. In pixels, and as a part of a normalised coordinate.
constexpr double sampling_error = 1.0 / 64;
constexpr double normalising_error = 0x1p-19;
/// A read that wraps round an image more often takes all of it.
constexpr double max_wraps = 4;
/// Runs with gaps between them cost more to move and to keep track of.
constexpr double cost_of_gaps = 4;
constexpr std::uint64_t finest_grain = std::uint64_t{1} << 24;

/// Along one axis, an item reads pixels from floor(slope * id + offset.low) to
/// floor(slope * id + offset.high), and only those of `pixels`.
struct Track {
    double slope = 0;
    RealSpan offset;
    RealSpan pixels;  ///< Whole numbers.
    Interval ids;

    [[nodiscard]] static Track fixed(RealSpan pixels, Interval ids) {
        return {0, pixels, pixels, ids};
    }

    /// The ids at which `slope * id` may be in the span.
    [[nodiscard]] Interval ids_within(RealSpan span) const {
        if (slope == 0) return span.low <= 0 && span.high >= 0 ? ids : Interval{};
        const RealSpan some = span.widened(pixel_tolerance) * (1 / slope);
        const auto id_at = [&](double id) {
            return static_cast<std::uint64_t>(std::clamp(id, 0.0, 0x1p63));
        };
        return ids.overlap({id_at(std::ceil(some.low)), id_at(std::floor(some.high) + 1)});
    }
};

/// A coordinate as a number whose floor is the pixel, before the sampler's addressing.
Affine in_pixels(const Affine& coordinate, const Sampling& read, Sampler sampler, double size,
                 bool is_layer) {
    // PoCL normalises a layer too, though OpenCL does not.
    if (!coordinate.is_known() || (is_layer && sampler.normalised)) return {};
    const auto moved = [](Affine value, RealSpan by) {
        return Affine{value.slopes, value.offset + by, value.range + by};
    };
    const RealSpan whole_number{1 - pixel_tolerance, pixel_tolerance};
    if (is_layer)
        return moved(coordinate, RealSpan{0.5, 0.5}.widened(read.is_float ? sampling_error : 0));
    if (!read.is_float) {
        // OpenCL leaves open what a sampler that filters or normalises does with integers.
        if (sampler.normalised) return {};
        return moved(coordinate,
                     sampler.filter == Filter::linear ? RealSpan{-0.5, 1.5} : whole_number);
    }
    Affine value = coordinate;
    double error = sampling_error;
    if (sampler.normalised) {
        error += std::max(value.range.magnitude(), 1.0) * size * normalising_error;
        value = {value.slopes, value.offset * size, value.range * size};
        for (double& slope : value.slopes) slope *= size;
    }
    return moved(value,
                 RealSpan{0, 0}.widened(error + (sampler.filter == Filter::linear ? 0.5 : 0)));
}

/// The ids of the other dimensions go into the offset.
Track track_of(const Affine& pixel, const Facts& facts, std::size_t cut, double size) {
    const Span along = facts.range(static_cast<Atom>(cut));
    const Interval ids{static_cast<std::uint64_t>(along.low),
                       static_cast<std::uint64_t>(along.high) + 1};
    if (!pixel.is_known()) return Track::fixed({0, size - 1}, ids);
    const double first = std::floor(pixel.range.low);
    Track track{pixel.slopes[cut],
                pixel.offset,
                {first, std::max(first, std::floor(pixel.range.high))},
                ids};
    for (Atom d = 0; d < 3; ++d) {
        const Span other = facts.range(d);
        const RealSpan span{static_cast<double>(other.low), static_cast<double>(other.high)};
        if (d != cut) track.offset = track.offset + span * pixel.slopes[d];
    }
    const bool moves = std::abs(track.slope) * static_cast<double>(ids.size()) >= 1;
    return moves ? track : Track::fixed(track.pixels, ids);
}

/// A read outside the image takes its edge. One that takes the border instead still needs the
/// device's copy to end where the image does.
std::vector<Track> clamped(const Track& track, double size) {
    const double last = size - 1;
    Track inside = track;
    inside.pixels = {std::clamp(track.pixels.low, 0.0, last),
                     std::clamp(track.pixels.high, 0.0, last)};
    if (track.slope == 0) return {Track::fixed(inside.pixels, track.ids)};
    constexpr double far = 4 * Affine::max_magnitude * Affine::max_magnitude;
    std::vector<Track> tracks{inside};
    if (track.pixels.low < 0)
        tracks.push_back(Track::fixed({0, 0}, track.ids_within({-far, -track.offset.high})));
    if (track.pixels.high > last)
        tracks.push_back(
            Track::fixed({last, last}, track.ids_within({size - track.offset.low, far})));
    return tracks;
}

/// One track for each copy of the image that it crosses.
std::vector<Track> wrapped(const Track& track, double size, bool mirrors) {
    const double first = std::floor(track.pixels.low / size);
    const double wraps = std::floor(track.pixels.high / size) - first;
    if (wraps > max_wraps) return {Track::fixed({0, size - 1}, track.ids)};
    std::vector<Track> tracks;
    for (int wrap = 0; wrap <= static_cast<int>(wraps); ++wrap) {
        const double start = (first + wrap) * size;
        const RealSpan back{-start, -start};
        Track own{track.slope, track.offset + back, (track.pixels + back).overlap({0, size - 1}),
                  track.ids};
        if (mirrors && std::fmod(first + wrap, 2) != 0) {
            own.slope = -own.slope;
            own.offset = {size - own.offset.high - pixel_tolerance, size - own.offset.low};
            own.pixels = {size - 1 - own.pixels.high, size - 1 - own.pixels.low};
        }
        tracks.push_back(own);
    }
    return tracks;
}

Interval pixels_of(std::span<const Track> tracks) {
    Interval hull;
    for (const Track& track : tracks) {
        hull = hull.hull({static_cast<std::uint64_t>(track.pixels.low),
                          static_cast<std::uint64_t>(track.pixels.high) + 1});
    }
    return hull;
}

/// It follows a track along one axis, takes all of the lower ones, and `box` of the higher.
Pattern pattern_of(const Track& track, std::size_t axis, const PixelBox& box,
                   const ImageShape& image, std::size_t cut) {
    const std::uint64_t unit = image.pitch(axis);
    const Interval own = pixels_of({&track, 1});
    std::uint64_t first_row = 0;
    std::uint64_t last_row = 0;
    for (std::size_t higher = axis + 1; higher < 3; ++higher) {
        first_row += box[higher].begin * image.pitch(higher);
        last_row += (box[higher].end - 1) * image.pitch(higher);
    }
    Pattern pattern = Pattern::fixed({first_row + own.begin * unit, last_row + own.end * unit});
    pattern.axes[cut].ids = track.ids;
    const std::uint64_t rows = (last_row - first_row) / image.pitch(axis + 1) + 1;
    if (rows > Pattern::max_rows) return pattern;
    pattern.row_begin = pattern.offset;
    pattern.row_end = static_cast<std::int64_t>(first_row + own.end * unit);
    pattern.width = own.size() * unit;
    pattern.rows = rows;
    pattern.pitch = rows > 1 ? image.pitch(axis + 1) : 0;
    if (track.slope == 0 || std::abs(track.slope) > static_cast<double>(image.extent[axis]))
        return pattern;

    const Interval ids = track.ids_within(
        {track.pixels.low - track.offset.high, track.pixels.high + 1 - track.offset.low});
    auto rate = static_cast<std::uint64_t>(std::rint(std::abs(track.slope) * finest_grain));
    const std::uint64_t grain = finest_grain / std::gcd(rate, finest_grain);
    rate /= finest_grain / grain;
    const double sign = track.slope < 0 ? -1 : 1;
    const double kept_slope = sign * static_cast<double>(rate) / static_cast<double>(grain);
    const RealSpan offset = track.offset +
                            RealSpan{static_cast<double>(ids.begin), static_cast<double>(ids.end)} *
                                (track.slope - kept_slope) +
                            RealSpan{0, 1 - 1 / static_cast<double>(grain)} * sign;
    if (rate == 0 || offset.magnitude() * static_cast<double>(unit) > 0x1p60) return pattern;

    const auto low = static_cast<std::int64_t>(std::floor(offset.low));
    const auto high = std::max(low, static_cast<std::int64_t>(std::floor(offset.high)));
    const auto step = static_cast<std::int64_t>(sign) * static_cast<std::int64_t>(unit);
    pattern.offset = static_cast<std::int64_t>(first_row) + low * static_cast<std::int64_t>(unit);
    pattern.width = static_cast<std::uint64_t>(high - low + 1) * unit;
    pattern.axes[cut] = grain == 1
                            ? Axis{.step = step * static_cast<std::int64_t>(rate), .ids = ids}
                            : Axis{.step = step, .grain = grain, .ids = ids, .rate = rate};
    return pattern;
}

/// The axis along which an item takes the least part of the image, and if possible one that moves.
std::size_t axis_to_follow(std::span<const Track> tracks, const ImageShape& image) {
    const auto cost_of = [&](std::size_t axis) {
        const Track& track = tracks[axis];
        const double part = (track.offset.width() + 1) / image.extent[axis];
        return std::pair(track.slope == 0 || 2 * track.offset.width() > track.pixels.width(),
                         axis + 1 < tracks.size() ? cost_of_gaps * part : part);
    };
    return *std::ranges::min_element(std::views::iota(std::size_t{0}, tracks.size()), {}, cost_of);
}

}  // namespace

std::array<std::vector<Pattern>, 3> patterns_of_read(Evaluator& evaluator, const Sampling& read,
                                                     const ImageShape& image,
                                                     std::size_t dimensions) {
    const std::optional<Wide> bits = evaluator.constant(read.sampler, false);
    const Sampler sampler = sampler_of(static_cast<std::uint32_t>(bits.value_or(0)));
    const std::size_t axes = axes_of(image.kind);
    const auto is_layer = [&](std::size_t axis) {
        return has_layers(image.kind) && axis + 1 == axes;
    };
    std::array<Affine, 3> pixel;
    for (std::size_t axis = 0; axis < axes && bits; ++axis) {
        pixel[axis] = in_pixels(evaluator.real(read.coordinates[axis]), read, sampler,
                                image.extent[axis], is_layer(axis));
    }

    std::array<std::vector<Pattern>, 3> by_cut;
    for (std::size_t cut = 0; cut < dimensions && !evaluator.facts().impossible(); ++cut) {
        std::array<Track, 3> tracks;
        std::array<std::vector<Track>, 3> addressed;
        PixelBox box = image.all();
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const double size = image.extent[axis];
            tracks[axis] = track_of(pixel[axis], evaluator.facts(), cut, size);
            addressed[axis] =
                sampler.addressing < Addressing::repeat || is_layer(axis)
                    ? clamped(tracks[axis], size)
                    : wrapped(tracks[axis], size, sampler.addressing != Addressing::repeat);
            box[axis] = pixels_of(addressed[axis]);
        }
        const std::size_t axis = axis_to_follow(std::span(tracks).first(axes), image);
        for (const Track& track : addressed[axis]) {
            const Pattern pattern = pattern_of(track, axis, box, image, cut);
            if (!pattern.axes[cut].ids.empty()) by_cut[cut].push_back(pattern);
        }
    }
    return by_cut;
}

}  // namespace yoke::detail
