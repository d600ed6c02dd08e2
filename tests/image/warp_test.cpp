// Random warps of random images, with every sampler, beside plain OpenCL on one device.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "image/plain_opencl.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

constexpr const char* warps_source =
#include "warps.cl.inc"
    ;

struct Warp {
    std::array<float4, 3> rows{};
    int4 steps{};
    int4 shifts{};
    int4 size{1, 1, 1, 1};
    int how = 0;
};

/// What keeps a device from holding whole images.
enum class Scarce : std::uint8_t { nothing, memory, height, width };

struct Sweep {
    const char* kernel;
    ImageKind kind;
    std::size_t devices;
    Scarce scarce;
    int rounds;
};

struct Trial {
    PlainOpencl::Picture in;
    PlainOpencl::Picture out;
    ImageFormat format;
    Sampler sampler;
    Warp warp;
};

class TrialMaker {
public:
    TrialMaker(const Sweep& sweep, unsigned seed)
        : sweep_(sweep), axes_(detail::axes_of(sweep.kind)), random_(seed) {}

    Trial make(int round) {
        const bool is_integer = std::string_view(sweep_.kernel).ends_with("integers");
        const auto [format, plain] = pick_format(is_integer);
        Trial trial{picture(plain, format), picture(plain, format), format, {}, {}};

        // Each sampler comes round in turn, and then both kinds of integer coordinate.
        const int turn = round % 20;
        trial.warp.how = turn < 16 ? 0 : 1 + turn % 2;
        const bool normalised = turn < 10;
        const int addressing = turn < 16 ? turn % 10 / 2 : 1 + turn / 2 % 2;
        trial.sampler = {
            static_cast<Addressing>(addressing),
            turn < 16 && turn % 2 == 1 && !is_integer ? Filter::linear : Filter::nearest,
            normalised};
        if (trial.sampler.addressing == Addressing::none) trial.warp.how = 0;
        for (std::size_t axis = 0; axis < axes_; ++axis) choose_axis(trial, axis);
        return trial;
    }

private:
    int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
    float real(float low, float high) { return std::uniform_real_distribution(low, high)(random_); }

    std::pair<ImageFormat, cl::ImageFormat> pick_format(bool is_integer) {
        using enum ChannelOrder;
        using enum ChannelType;
        if (is_integer) return {{rgba, u8}, {CL_RGBA, CL_UNSIGNED_INT8}};
        const std::array<std::pair<ImageFormat, cl::ImageFormat>, 3> formats{
            {{{rgba, unorm8}, {CL_RGBA, CL_UNORM_INT8}},
             {{r, f32}, {CL_R, CL_FLOAT}},
             {{rgba, unorm16}, {CL_RGBA, CL_UNORM_INT16}}}};
        return formats.at(static_cast<std::size_t>(between(0, 2)));
    }

    PlainOpencl::Picture picture(const cl::ImageFormat& plain, ImageFormat format) {
        ImageSize::Extent extent{1, 1, 1};
        const std::size_t long_axis = sweep_.scarce == Scarce::width ? 0 : axes_ - 1;
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            const int side =
                axis == long_axis ? between(150, 260) : between(5, axes_ == 3 ? 9 : 30);
            extent[axis] = static_cast<std::uint64_t>(axes_ == 1 ? 20 * side : side);
        }
        std::vector<std::byte> pixels(extent[0] * extent[1] * extent[2] * format.pixel_type().size);
        for (std::size_t at = 0; at < pixels.size(); at += sizeof(float)) {
            const auto bits = static_cast<std::uint32_t>(random_());
            const float value = real(0, 1);
            std::memcpy(&pixels[at],
                        format.type == ChannelType::f32 ? static_cast<const void*>(&value) : &bits,
                        sizeof(float));
        }
        return {{sweep_.kind, extent}, plain, pixels};
    }

    /// The output's ends go near the input's, either way round, and often past them.
    void choose_axis(Trial& trial, std::size_t axis) {
        const auto from = static_cast<float>(trial.in.size.extent()[axis]);
        const auto to = static_cast<float>(trial.out.size.extent()[axis]);
        const bool stays_inside = trial.sampler.addressing == Addressing::none;
        const bool is_layer = detail::has_layers(sweep_.kind) && axis + 1 == axes_;
        const auto margin = [&] { return stays_inside ? real(1.5F, 2) : real(-0.3F, 0.2F) * from; };
        float first = margin();
        float last = from - margin();
        if (between(0, 3) == 0) std::swap(first, last);
        const float unit = trial.sampler.normalised && !is_layer ? from : 1;
        float4& row = trial.warp.rows.at(axis);
        row[axis] = (last - first) / to / unit;
        row[3] = first / unit;
        if (!stays_inside && between(0, 3) == 0) {
            // Whole and half pixels are where rounding shows.
            row[axis] = 1 / unit;
            row[3] = static_cast<float>(between(-6, 6)) / 2 / unit;
        } else if (!stays_inside && axes_ > 1 && between(0, 1) == 0) {
            row[(axis + 1) % axes_] = real(-0.05F, 0.05F) / unit;
        }
        trial.warp.size[axis] = static_cast<int>(to);
        trial.warp.steps[axis] = between(-3, 3);
        trial.warp.shifts[axis] =
            between(-9, 9) + (trial.warp.steps[axis] < 0 ? static_cast<int>(from) : 0);
    }

    Sweep sweep_;
    std::size_t axes_;
    std::mt19937 random_;
};

/// In whole groups, so it may reach past the image.
Range range_over(const ImageSize& size) {
    const auto [x, y, z] = size.extent();
    const auto even = [](std::uint64_t side) { return side + side % 2; };
    return Range(even(x), y > 1 ? even(y) : 1, z).group(2, y > 1 ? 2 : 1, 1);
}

std::string describe_trial(const Trial& trial) {
    const Warp& warp = trial.warp;
    return fmt::format("{} from {} to {}; {} {} {}; how {}, rows {} {} {}, steps {}, shifts {}",
                       trial.format.name(), trial.in.size.extent(), trial.out.size.extent(),
                       static_cast<int>(trial.sampler.addressing),
                       static_cast<int>(trial.sampler.filter), trial.sampler.normalised, warp.how,
                       std::span(&warp.rows[0][0], 4), std::span(&warp.rows[1][0], 4),
                       std::span(&warp.rows[2][0], 4), std::span(&warp.steps[0], 3),
                       std::span(&warp.shifts[0], 3));
}

Image image_of(const Runtime& rt, const PlainOpencl::Picture& picture, ImageFormat format) {
    Image image = rt.image(picture.size, format);
    std::ranges::copy(picture.pixels, image.overwrite_bytes().begin());
    return image;
}

class Warps : public testing::TestWithParam<Sweep> {
protected:
    static constexpr std::uint64_t small_memory = 24 << 10;

    [[nodiscard]] Runtime runtime() const {
        const Sweep& sweep = GetParam();
        spy->disguise = [&sweep](DeviceInfo&, detail::DriverTraits& driver) {
            const std::size_t axes = detail::axes_of(sweep.kind);
            auto& most = driver.images.max_extents.at(static_cast<std::size_t>(sweep.kind));
            if (sweep.scarce == Scarce::height) most.at(axes - 1) = axes == 1 ? 1000 : 60;
            if (sweep.scarce == Scarce::width) most[0] = 60;
            if (sweep.scarce == Scarce::memory) driver.images.pads_to_tiles = true;
        };
        Devices devices = spied(strongest(), spy);
        const auto others = std::make_shared<Spy>();
        others->disguise = spy->disguise;
        while (devices.size() < sweep.devices) devices = devices + spied(strongest(), others);
        Options options{.shares = std::vector<double>(sweep.devices, 1)};
        if (sweep.scarce == Scarce::memory) options.memory_limit = small_memory;
        return Runtime(devices, options);
    }

    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
};

TEST_P(Warps, EqualPlainOpenclBitForBit) {
    static auto& plain =
        *new PlainOpencl(strongest().info(), std::string("#define PLAIN\n") + warps_source);
    const Sweep& sweep = GetParam();
    const Runtime rt = runtime();
    const Kernel kernel = rt.compile(warps_source).kernel(sweep.kernel);
    const char* const factor = std::getenv("YOKE_WARP_ROUNDS");
    const int rounds = sweep.rounds * (factor != nullptr ? std::stoi(factor) : 1);
    TrialMaker maker(sweep, 18);
    for (int round = 0; round < rounds; ++round) {
        Trial trial = maker.make(round);
        SCOPED_TRACE(fmt::format("round {}: {}", round, describe_trial(trial)));
        const Range range = range_over(trial.out.size);
        const Image in = image_of(rt, trial.in, trial.format);
        const Image out = image_of(rt, trial.out, trial.format);
        plain.run(sweep.kernel, trial.in, trial.sampler, trial.out,
                  std::as_bytes(std::span(&trial.warp, 1)), range);
        const bool is_open = trial.sampler.normalised && detail::has_layers(sweep.kind) &&
                             trial.sampler.addressing != Addressing::repeat;
        std::optional<Report> report;
        try {
            report = kernel(range, in, trial.sampler, out, trial.warp).report();
        } catch (const ArgumentError& error) {
            ASSERT_NE(sweep.scarce, Scarce::nothing) << error.what();
            EXPECT_THAT(error.what(),
                        testing::HasSubstr(is_open ? "which layer" : "sampler repeats"));
            continue;
        }
        const View<const std::byte> result = out.read_bytes();
        const auto [got, wanted] = std::ranges::mismatch(result, trial.out.pixels);
        EXPECT_TRUE(got == result.end()) << "at byte " << got - result.begin() << "\n" << *report;
        EXPECT_THAT(each(*report, &DeviceReport::items), testing::Each(testing::Gt(0))) << *report;
        // Only the margins go to more than one device, unless the image repeats or is tiny.
        if (trial.sampler.addressing < Addressing::repeat && !is_open &&
            sweep.scarce == Scarce::nothing) {
            EXPECT_LT(total(*report, &DeviceReport::uploaded), trial.in.pixels.size() * 3 / 2)
                << *report;
        }
    }
    if (sweep.scarce == Scarce::memory) {
        EXPECT_LE(spy->peak_bytes, small_memory);
    }
}

std::string name_of_sweep(const testing::TestParamInfo<Sweep>& info) {
    constexpr std::array scarce{"whole", "short_of_memory", "too_tall", "too_wide"};
    return fmt::format("{}_on_{}_{}", info.param.kernel, info.param.devices,
                       scarce.at(static_cast<std::size_t>(info.param.scarce)));
}

using enum ImageKind;
INSTANTIATE_TEST_SUITE_P(
    , Warps,
    testing::Values(Sweep{"warp_2d", image2d, 2, Scarce::nothing, 60},
                    Sweep{"warp_2d", image2d, 3, Scarce::nothing, 60},
                    Sweep{"warp_2d", image2d, 2, Scarce::memory, 40},
                    Sweep{"warp_2d", image2d, 3, Scarce::height, 40},
                    Sweep{"warp_2d", image2d, 2, Scarce::width, 40},
                    Sweep{"warp_2d_integers", image2d, 2, Scarce::nothing, 20},
                    Sweep{"warp_2d_integers", image2d, 1, Scarce::height, 20},
                    Sweep{"warp_1d", image1d, 2, Scarce::nothing, 20},
                    Sweep{"warp_1d", image1d, 1, Scarce::height, 20},
                    Sweep{"warp_1d_array", image1d_array, 2, Scarce::nothing, 20},
                    Sweep{"warp_1d_array", image1d_array, 1, Scarce::height, 20},
                    Sweep{"warp_1d_array", image1d_array, 1, Scarce::width, 20},
                    Sweep{"warp_2d_array", image2d_array, 2, Scarce::nothing, 20},
                    Sweep{"warp_2d_array", image2d_array, 1, Scarce::memory, 20},
                    Sweep{"warp_3d", image3d, 2, Scarce::nothing, 20},
                    Sweep{"warp_3d", image3d, 1, Scarce::height, 20},
                    Sweep{"warp_3d", image3d, 1, Scarce::width, 20}),
    name_of_sweep);

}  // namespace
}  // namespace yoke::test
