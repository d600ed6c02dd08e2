// Making images, viewing them, and copies and fills.

#include "image/pictures.hpp"

namespace yoke::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;

class ImageContents : public testing::Test {
protected:
    /// An image whose only current copy is on the devices, half on each.
    [[nodiscard]] Image on_devices(const Pixels& pixels) const {
        Image made = rt.image(picture_size(), rgba_bytes);
        brighten(picture_range(), rt.image(picture_size(), rgba_bytes, pixels), made, 0);
        return made;
    }

    /// What a kernel sees in it.
    [[nodiscard]] Pixels seen(const Image& image) const {
        const Image out = rt.image(picture_size(), rgba_bytes);
        brighten(picture_range(), image, out, 0);
        return out.to_vector<uchar4>();
    }

    Runtime rt = separate({1, 1});
    Kernel brighten = filters(rt).kernel("brighten");
};

TEST_F(ImageContents, StartAsZerosAndAreViewedAsPixelsOrChannels) {
    const Image image = rt.image(picture_size(), rgba_bytes);
    EXPECT_EQ(image.width(), picture_width);
    EXPECT_EQ(image.height(), picture_height);
    EXPECT_EQ(image.size(), picture_pixels);
    EXPECT_EQ(image.format(), rgba_bytes);
    EXPECT_THAT(seen(image), Each(uchar4{}));

    image.write<uchar4>(picture_width + 1, 1)[0] = {1, 2, 3, 4};
    EXPECT_THAT(image.read<std::uint8_t>(picture_width + 1, 1), ElementsAre(1, 2, 3, 4));
    Pixels expected(picture_pixels);
    expected[picture_width + 1] = {1, 2, 3, 4};
    EXPECT_EQ(seen(image), expected);
    EXPECT_THAT([&] { (void)image.read<float>(); }, refuses("rgba uint8", "uchar4", "float"));
}

TEST_F(ImageContents, AnyRunOfPixelsComesBackFromTheDevices) {
    const Pixels pixels = noise(1);
    const Image image = on_devices(pixels);
    for (const auto& [first, count] : {std::pair(5, 3), std::pair(30, 70), std::pair(1500, 600)}) {
        EXPECT_THAT(image.read<uchar4>(first, count),
                    testing::ElementsAreArray(&pixels[first], count));
    }
    EXPECT_EQ(image.to_vector<uchar4>(), pixels);
}

TEST_F(ImageContents, AWrapIsWrittenBackAndAConstOneIsReadOnly) {
    const Pixels source = noise(2);
    Pixels target(picture_pixels);
    const Image in = rt.wrap(picture_size(), rgba_bytes, source);
    brighten(picture_range(), in, rt.wrap(picture_size(), rgba_bytes, target), 3);
    EXPECT_EQ(target, brightened(source, 3));
    EXPECT_THAT([&] { brighten(picture_range(), on_devices(source), in, 1); },
                refuses("'out'", "read-only"));
    EXPECT_THAT([&] { in.fill(uchar4{}); }, refuses("read-only"));
}

TEST_F(ImageContents, FillsAndCopiesOfRegionsChangeNothingElse) {
    Pixels expected = noise(3);
    const Pixels other = noise(4);
    const Image image = on_devices(expected);
    const auto each_of = [&](int x, int y, int width, int height, auto set) {
        for (int at = 0; at < width * height; ++at)
            set(expected[(y + at / width) * picture_width + x + at % width], at % width,
                at / width);
    };

    image.fill(uchar4{9, 8, 7, 6}, ImageRegion{{3, 40}, {10, 20}});
    each_of(3, 40, 10, 20, [](uchar4& pixel, int, int) { pixel = {9, 8, 7, 6}; });
    image.fill(uchar4{}, ImageRegion{{0, 2}, {picture_width, 3}});
    each_of(0, 2, picture_width, 3, [](uchar4& pixel, int, int) { pixel = {}; });
    for (const int width : {7, picture_width}) {
        const int y = width == 7 ? 44 : 80;
        image.copy_from(on_devices(other), {{0, 10}, {width, 9}}, {picture_width - width, y});
        each_of(picture_width - width, y, width, 9, [&](uchar4& pixel, int dx, int dy) {
            pixel = other[(10 + dy) * picture_width + dx];
        });
    }
    const Pixels patch = noise(5, 6);
    image.copy_from(rt.array(patch), {{20, 47}, {2, 3}});
    each_of(20, 47, 2, 3, [&](uchar4& pixel, int dx, int dy) { pixel = patch[2 * dy + dx]; });
    EXPECT_EQ(seen(image), expected);

    const auto crop = rt.array<uchar4>(6);
    image.copy_to(crop, {{20, 47}, {2, 3}});
    EXPECT_EQ(crop.to_vector(), patch);
}

TEST_F(ImageContents, WholeCopiesToAndFromArraysStayOnTheDevices) {
    const auto numbers = rt.array<uchar4>(picture_pixels);
    filters(rt).kernel("number")(Range(picture_pixels).group(32), numbers);
    const Image image = rt.image(picture_size(), rgba_bytes);
    const Image twin = rt.image(picture_size(), rgba_bytes);
    const auto back = rt.array<uchar4>(picture_pixels);
    image.copy_from(numbers);
    twin.copy_from(image);
    back.copy_from(twin);
    EXPECT_EQ(total(rt.report(), &DeviceReport::downloaded), 0);
    EXPECT_EQ(back.to_vector(), numbers.to_vector());
    EXPECT_EQ(back.read()[300], (uchar4{49, 49, 49, 49}));
}

TEST_F(ImageContents, EveryListedFormatKeepsItsBitsOnADevice) {
    const std::vector<ImageFormat> formats = rt.image_formats();
    EXPECT_THAT(formats, Contains(rgba8));
    const Runtime one(some_devices(1));
    for (const ImageFormat format : one.image_formats()) {
        const Image image = one.image({5, 3}, format);
        const Image copy = one.image({5, 3}, format);
        const auto bytes = iota<std::uint8_t>(15 * format.pixel_type().size, 1);
        std::ranges::copy(std::as_bytes(std::span(bytes)), image.overwrite_bytes().begin());
        image.prefetch(one.devices()[0]);
        copy.copy_from(image);
        EXPECT_TRUE(std::ranges::equal(copy.read_bytes(), std::as_bytes(std::span(bytes))))
            << format.name();
    }
    EXPECT_GT(total(one.report(), &DeviceReport::downloaded), 0);
}

TEST_F(ImageContents, BadRequestsAreRefusedWithTheCause) {
    const Image image = rt.image({4, 4}, rgba8);
    EXPECT_THAT([] { ImageSize(0, 4); }, refuses("0 x 4", "each side"));
    EXPECT_THAT([] { ImageSize(1U << 31, 4); }, refuses("2147483647"));
    EXPECT_THAT([] { ImageSize(1 << 30, 1 << 30); }, refuses("2^44"));
    EXPECT_THAT(
        [&] {
            (void)rt.image({4, 4}, {ChannelOrder::rgb, ChannelType::unorm8});
        },
        refuses("rgb unorm8", "rgba"));
    EXPECT_THAT(
        [&] {
            (void)rt.image({4, 4}, {ChannelOrder::srgba, ChannelType::i32});
        },
        refuses("no device has", "srgba int32"));
    EXPECT_THAT([&] { (void)rt.image({4, 4}, rgba8, noise(1, 15)); }, refuses("4 x 4", "16", "15"));
    EXPECT_THAT([&] { (void)rt.image({4, 4}, rgba8, std::vector<float>(16)); }, refuses("float"));
    EXPECT_THAT([&] { image.fill(uchar4{}, ImageRegion{{2, 2}, {3, 1}}); }, refuses("not fit"));
    EXPECT_THAT([&] { image.copy_from(rt.image({2, 8}, rgba8)); }, refuses("2 x 8", "4 x 4"));
    EXPECT_THAT([&] { image.copy_from(image, {{0, 0}, {2, 2}}, {1, 1}); }, refuses("overlap"));
    EXPECT_THAT([&] { image.copy_to(rt.array<uchar4>(3), {{0, 0}, {2, 2}}); }, refuses("4", "3"));
    EXPECT_THAT([&] { (void)image.part(1, 2); }, refuses("no parts"));
    EXPECT_THAT([&] { image.resize(3); }, refuses("cannot be resized"));
}

}  // namespace
}  // namespace yoke::test
