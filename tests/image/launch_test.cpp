// Launches with images: what divides, what moves, what streams, and what is refused.

#include "image/pictures.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;

std::vector<std::uint64_t> uploaded_rows(const Report& report) {
    std::vector<std::uint64_t> rows = each(report, &DeviceReport::uploaded);
    for (std::uint64_t& bytes : rows) bytes /= picture_row_bytes;
    return rows;
}

/// Its device has no image that is larger than this.
Runtime with_small_images(detail::PixelExtent most) {
    const auto spy = std::make_shared<Spy>();
    spy->disguise = [most](DeviceInfo&, detail::DriverTraits& driver) {
        driver.images.max_extents.fill(most);
    };
    return Runtime(spied(strongest(), spy));
}

TEST(ImageLaunches, ADeviceGetsItsRowsAndTheFiltersMargin) {
    const Runtime rt = separate({1, 1});
    const Pixels pixels = noise(1);
    const Image out = rt.image(picture_size(), rgba_bytes);
    const Report report =
        filters(rt)
            .kernel("erode")(picture_range(), rt.image(picture_size(), rgba_bytes, pixels), out)
            .report();
    EXPECT_EQ(out.to_vector<uchar4>(), eroded(pixels));
    EXPECT_THAT(uploaded_rows(report), ElementsAre(49, 49));
    EXPECT_EQ(report.arguments[0].footprint, "reads 3 rows from [id1 - 1]");
    EXPECT_EQ(report.arguments[1].footprint, "overwrites [id1]");
}

TEST(ImageLaunches, AResizeTakesRowsInProportion) {
    const Runtime rt = separate({1, 2});
    const Image in = rt.image(picture_size(), rgba8, noise(1));
    const Report report =
        filters(rt)
            .kernel("resize")(Range(16, 36).group(8, 4), in, rt.image({16, 36}, rgba8))
            .report();
    EXPECT_THAT(uploaded_rows(report), ElementsAre(testing::AllOf(Gt(30), testing::Lt(36)),
                                                   testing::AllOf(Gt(62), testing::Lt(68))));
}

TEST(ImageLaunches, CoordinatesFromDataTakeTheWholeImage) {
    const Runtime rt = separate({1, 1});
    const Pixels pixels = noise(2);
    std::vector<int> rows = iota<int>(picture_height);
    std::shuffle(rows.begin(), rows.end(), std::minstd_rand(3));
    const Image in = rt.image(picture_size(), rgba_bytes, pixels);
    const Image mixed = rt.image(picture_size(), rgba_bytes);
    const Report report =
        filters(rt).kernel("shuffle_rows")(picture_range(), in, rows, mixed).report();
    EXPECT_THAT(uploaded_rows(report), Each(testing::Ge(picture_height)));
    EXPECT_EQ(mixed.read<uchar4>()[5], pixels[rows[0] * picture_width + 5]);

    const Image back = rt.image(picture_size(), rgba_bytes);
    const Report undone =
        filters(rt).kernel("scatter_rows")(picture_range(), mixed, rows, back).report();
    EXPECT_THAT(each(undone, &DeviceReport::items), Each(Gt(0)));
    EXPECT_EQ(back.to_vector<uchar4>(), pixels);
}

TEST(ImageLaunches, OneImageAsInputAndOutputDividesOnlyIfItemsKeepApart) {
    const Runtime rt = separate({1, 1});
    const Pixels pixels = noise(3);
    const Image image = rt.image(picture_size(), rgba_bytes, pixels);
    const Report own = filters(rt).kernel("brighten")(picture_range(), image, image, 4).report();
    EXPECT_THAT(each(own, &DeviceReport::items), Each(Gt(0)));
    EXPECT_EQ(image.to_vector<uchar4>(), brightened(pixels, 4));
    EXPECT_THAT(filters(rt).kernel("erode")(picture_range(), image, image).report().reason,
                HasSubstr("the same memory"));
}

TEST(ImageLaunches, ADeviceThatLacksTheFormatIsLeftOutWithTheReason) {
    const auto spy = std::make_shared<Spy>();
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.images.writable.remove(ImageKind::image2d, rgba_bytes);
    };
    const Runtime rt(some_devices(1) + spied(cpu(), spy), {.shares = std::vector{1.0, 1.0}});
    const Pixels pixels = noise(4);
    const Image in = rt.image(picture_size(), rgba_bytes, pixels);
    const Image out = rt.image(picture_size(), rgba_bytes);
    const Kernel erode = filters(rt).kernel("erode");
    const Report report = erode(picture_range(), in, out).report();
    EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(picture_pixels, 0));
    EXPECT_THAT(report.reason,
                HasSubstr("'out' has the format rgba uint8, which the device cannot write"));
    EXPECT_EQ(out.to_vector<uchar4>(), eroded(pixels));
    EXPECT_THAT([&] { erode.on("1")(picture_range(), in, out); }, refuses("cannot write"));
}

TEST(ImageLaunches, PartsOfACpuMoveCopyAndFillThem) {
    if (cpu().info().compute_units < 2) GTEST_SKIP() << "it needs two cores";
    const Pixels pixels = noise(7);
    for (const std::uint64_t limit : {picture_pixels * 3, picture_pixels * 100}) {
        const Runtime rt(
            {.devices = "cpu/2", .shares = std::vector{1.0, 1.0}, .memory_limit = limit});
        const Kernel erode = filters(rt).kernel("erode");
        const Image first = rt.image(picture_size(), rgba_bytes);
        const Image second = rt.image(picture_size(), rgba_bytes);
        erode(picture_range(), first, second);
        EXPECT_EQ(second.to_vector<uchar4>(), Pixels(picture_pixels));
        erode(picture_range(), rt.image(picture_size(), rgba_bytes, pixels), first);
        second.copy_from(first);
        const Report report = erode(picture_range(), second, first).report();
        EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(Gt(0), Gt(0)));
        EXPECT_EQ(first.to_vector<uchar4>(), eroded(eroded(pixels)));
    }
}

TEST(ImageLaunches, APictureStreamsWithinTheMemoryLimit) {
    constexpr std::uint64_t limit = picture_pixels * 2;
    const auto spy = std::make_shared<Spy>();
    const Runtime rt(spied(strongest(), spy), {.memory_limit = limit});
    const Pixels pixels = noise(5);
    const Image first = rt.image(picture_size(), rgba_bytes, pixels);
    const Image second = rt.image(picture_size(), rgba_bytes);
    const Kernel erode = filters(rt).kernel("erode");
    erode(picture_range(), first, second);
    erode(picture_range(), second, first);
    EXPECT_EQ(first.to_vector<uchar4>(), eroded(eroded(pixels)));
    EXPECT_LE(spy->peak_bytes, limit);
}

TEST(ImageLaunches, PaddingIsCountedAsACardMeasuredIt) {
    const auto kib = [](const ImageSize& size) {
        return detail::ImageSupport{.pads_to_tiles = true}.memory_for(
                   detail::ImageShape::of(size, rgba8)) >>
               10;
    };
    EXPECT_EQ(kib({8192, 1}), 256);
    EXPECT_EQ(kib({8192, 33}), 2048);
    EXPECT_EQ(kib({8192, 266}), 12288);
    EXPECT_EQ(kib({5120, 128}), 4096);
    EXPECT_EQ(kib({1, 16384}), 1024);
    EXPECT_EQ(kib({512, 512, 33}), 49152);
    EXPECT_EQ(kib({512, 130, 32}), 10240);
    EXPECT_EQ(kib(ImageSize::array(512, 130, 32)), 16384);
    EXPECT_EQ(kib(ImageSize::array(8192, 266)), 69632);
}

TEST(ImageLaunches, OnePastTheLargestImageStreamsOrIsRefusedWithBothSizes) {
    const Pixels pixels = noise(6);
    for (const detail::PixelExtent most : {detail::PixelExtent{32, 20, 1}, {16, 96, 1}}) {
        const Runtime rt = with_small_images(most);
        const Image in = rt.image(picture_size(), rgba_bytes, pixels);
        const Image out = rt.image(picture_size(), rgba_bytes);
        filters(rt).kernel("erode")(picture_range(), in, out);
        EXPECT_EQ(out.to_vector<uchar4>(), eroded(pixels));
    }
    const Runtime rt = with_small_images({16, 20, 1});
    const Image small = rt.image({8, 8}, rgba8);
    const Image large = rt.image(picture_size(), rgba8);
    const Sampler repeating{Addressing::repeat, Filter::nearest, true};
    EXPECT_THAT([&] { filters(rt).kernel("tile")(Range(8, 8), large, repeating, small); },
                refuses("'pattern'", "32 x 96", "16 x 20", "repeats"));
    EXPECT_THAT([&] { filters(rt).kernel("sharpen")(picture_range(), small, large, 1); },
                refuses("'out'", "32 x 96", "16 x 20", "smallest piece"));
}

TEST(ImageLaunches, ABufferImageIsAnArrayTooAndStreams) {
    constexpr std::size_t count = 1 << 14;
    for (const bool streams : {false, true}) {
        Options options{.shares = std::vector{1.0, 1.0}, .zero_copy = !streams};
        if (streams) options.memory_limit = 2 * count;
        const Runtime rt(some_devices(2), options);
        const Image in = rt.image(ImageSize::buffer(count), rgba_bytes);
        const Image out = rt.image(ImageSize::buffer(count), rgba_bytes);
        filters(rt).kernel("number")(Range(count).group(32), in);
        const Report report =
            filters(rt).kernel("shift_line")(Range(count).group(32), in, out, count - 1).report();
        EXPECT_THAT(each(report, &DeviceReport::items), Each(Gt(0)));
        Pixels expected(count);
        for (std::size_t i = 0; i < count; ++i) {
            const auto value = static_cast<std::uint8_t>(std::min(i + 1, count - 1) % 251);
            expected[i] = {value, value, value, value};
        }
        EXPECT_EQ(out.to_vector<uchar4>(), expected);
    }
}

TEST(ImageLaunches, AFailedPieceIsRedoneElsewhere) {
    const auto spy = std::make_shared<Spy>();
    std::atomic<int> runs_to_spoil = 1;
    spy->fails_late = [&](const detail::Command& command) {
        return std::holds_alternative<detail::Run>(command) && runs_to_spoil-- > 0;
    };
    const Runtime rt({spied(cpu()), spied(cpu(), spy)}, {.shares = std::vector{1.0, 1.0}});
    const Pixels pixels = noise(7);
    const Image out = rt.image(picture_size(), rgba_bytes);
    const Report report =
        filters(rt)
            .kernel("erode")(picture_range(), rt.image(picture_size(), rgba_bytes, pixels), out)
            .report();
    EXPECT_EQ(out.to_vector<uchar4>(), eroded(pixels));
    EXPECT_EQ(total(report, &DeviceReport::redone), picture_pixels / 2);
}

TEST(ImageLaunches, CheckingFindsNoFaultInTheInferredRows) {
    const Runtime rt(some_devices(1), {.check = true});
    const Pixels pixels = noise(8);
    const Image out = rt.image(picture_size(), rgba_bytes);
    filters(rt).kernel("erode")(picture_range(), rt.image(picture_size(), rgba_bytes, pixels), out);
    EXPECT_EQ(out.to_vector<uchar4>(), eroded(pixels));
}

TEST(ImageLaunches, ArgumentsThatDoNotFitAreRefusedWithTheCause) {
    const Runtime rt = separate({1});
    const Program program = filters(rt);
    const Kernel tile = program.kernel("tile");
    const Image image = rt.image({8, 8}, rgba8);
    const Range range(8, 8);
    EXPECT_EQ(tile.parameters()[0].image, (ImageParameter{ImageKind::image2d}));
    EXPECT_TRUE(tile.parameters()[1].is_sampler);
    EXPECT_TRUE(tile.may_write(2));
    EXPECT_EQ(tile.channel_scalar(0), Scalar::f32);
    EXPECT_EQ(program.kernel("erode").channel_scalar(1), Scalar::u32);

    const Sampler sampler;
    EXPECT_THAT([&] { tile(range, rt.array<uchar4>(64), sampler, image); },
                refuses("read_only image2d_t pattern", "an Image", "an array"));
    EXPECT_THAT(
        [&] {
            tile(range, rt.image({8, 8, 2}, rgba8), sampler, image);
        },
        refuses("image3d_t"));
    for (const Range& larger : {Range(9, 8), Range(8, 9)}) {
        EXPECT_THAT(
            [&] {
                tile(larger, image, sampler, rt.image({8, 8}, rgba8));
            },
            refuses("'out'", "writes outside the image", "8 x 8"));
    }
    EXPECT_THAT([&] { tile(range, image, 3, image); }, refuses("'repeat'", "a Sampler"));
    EXPECT_THAT([&] { tile(range, image, Sampler{Addressing::repeat}, image); },
                refuses("normalised"));
    EXPECT_THAT(
        [&] {
            tile(range, rt.image({8, 8}, rgba_bytes), sampler, image);
        },
        refuses("floats", "rgba uint8"));
    EXPECT_THAT([&] { tile(range, image, sampler, split(image)); }, refuses("no declared"));
    EXPECT_THAT([&] { program.kernel("number")(Range(64), image); }, refuses("an image; copy"));
    EXPECT_THAT([&] { program.kernel("sharpen")(range, image, image, sampler); },
                refuses("a Sampler"));
}

}  // namespace
}  // namespace yoke::test
