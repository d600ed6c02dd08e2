#include "io/image.hpp"

#include <algorithm>
#include <array>

#include "files.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

MATCHER(IsWithinJpegError, "") {
    return std::abs(std::get<0>(arg) - std::get<1>(arg)) <= 2;
}

Bytes plain(io::ImageSize size, std::array<std::uint8_t, 4> colour) {
    Bytes rgba(size.bytes());
    for (std::size_t i = 0; i < rgba.size(); ++i) rgba[i] = colour[i % 4];
    return rgba;
}

std::function<void()> reading(const std::filesystem::path& path) {
    return [path] { read_pixels(path); };
}

class Image : public testing::Test {
protected:
    template <class Sample>
    std::filesystem::path save(const std::string& name, io::ImageSize size,
                               const std::vector<Sample>& samples,
                               io::PixelFormat format = io::rgba8) {
        io::OutputFile file(folder.path() / name);
        io::write_image(file, size, std::as_bytes(std::span(samples)), format);
        file.commit();
        return file.path();
    }

    std::function<void()> saving(const std::string& name, io::ImageSize size, std::size_t bytes) {
        return [=, this] { save(name, size, Bytes(bytes)); };
    }

    TempDir folder;
};

TEST_F(Image, PngsReadAsTheirStoredValues) {
    for (const char* name : {"rgba.png", "rgba_16_bit.png", "rgba_interlaced.png",
                             "rgba_linear_gamma.png", "palette.png"}) {
        EXPECT_EQ(io::ImageReader(reference(name)).size(), (io::ImageSize{3, 2})) << name;
        EXPECT_EQ(read_pixels(reference(name)), ramp<std::uint8_t>(24)) << name;
    }
}

TEST_F(Image, MissingChannelsAreFilledIn) {
    Bytes rgb;
    Bytes grey;
    for (int pixel = 0; pixel < 6; ++pixel) {
        for (int channel = 0; channel < 4; ++channel) {
            rgb.push_back(static_cast<std::uint8_t>(channel == 3 ? 255 : 3 * pixel + channel));
            grey.push_back(static_cast<std::uint8_t>(channel == 3 ? 255 : 17 * pixel));
        }
    }
    EXPECT_EQ(read_pixels(reference("rgb.png")), rgb);
    EXPECT_EQ(read_pixels(reference("grey_4_bit.png")), grey);
}

TEST_F(Image, TransparencyIsKeptWithItsColour) {
    EXPECT_EQ(read_pixels(reference("grey_alpha.png")),
              (Bytes{0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 6, 6, 7, 8, 8, 8, 9, 10, 10, 10, 11}));
    Bytes keyed = read_pixels(reference("rgb.png"));
    keyed[7] = 0;
    EXPECT_EQ(read_pixels(reference("rgb_keyed.png")), keyed);
}

TEST_F(Image, TheHeaderTellsTheChannelsAndTheDepth) {
    const std::vector<std::pair<const char*, io::PixelFormat>> files{
        {"grey_4_bit.png", {1, 8}}, {"grey_palette.png", {1, 8}}, {"grey_16_bit.png", {1, 16}},
        {"grey_alpha.png", {2, 8}}, {"rgb.png", {3, 8}},          {"rgb_16_bit.png", {3, 16}},
        {"rgb_keyed.png", {4, 8}},  {"palette.png", {4, 8}},      {"grey.jpg", {1, 8}},
        {"orange.jpg", {3, 8}}};
    for (const auto& [name, format] : files) {
        EXPECT_EQ(io::ImageReader(reference(name)).format(), format) << name;
    }
}

TEST_F(Image, PixelsComeInTheFormatThatIsAskedFor) {
    using Deep = std::uint16_t;
    EXPECT_EQ(read_samples<Deep>(reference("rgb_16_bit.png"), 3), ramp<Deep>(18, 0, 1000));
    EXPECT_EQ(read_samples<Deep>(reference("rgba.png"), 4), ramp<Deep>(24, 0, 257));
    EXPECT_EQ(read_samples<std::uint8_t>(reference("grey_alpha.png"), 2), ramp<std::uint8_t>(12));
    EXPECT_EQ(read_samples<std::uint8_t>(reference("grey_palette.png"), 1),
              ramp<std::uint8_t>(6, 0, 40));
    // The luma of (0, 1000, 2000) is 587 + 228.
    EXPECT_EQ(read_samples<Deep>(reference("rgb_16_bit.png"), 1), ramp<Deep>(6, 815, 3000));
    EXPECT_THAT([] { read_samples<Deep>(reference("rgb.png"), 5); }, IsRefusedWith("1 to 4"));
}

TEST_F(Image, EveryFormatIsSavedExactlyAsPng) {
    for (const unsigned channels : {1, 2, 3, 4}) {
        const auto expect_kept = [&]<class Sample>(const std::vector<Sample>& samples) {
            const io::PixelFormat format{channels, 8 * sizeof(Sample)};
            const auto path = save("a.png", {3, 2}, samples, format);
            EXPECT_EQ(io::ImageReader(path).format(), format);
            EXPECT_EQ(read_samples<Sample>(path, channels), samples);
        };
        expect_kept(ramp<std::uint8_t>(std::size_t{6} * channels, 1, 9));
        expect_kept(ramp<std::uint16_t>(std::size_t{6} * channels, 1, 2500));
    }
}

TEST_F(Image, AJpegIsSavedGreyOrInColourButNotDeep) {
    const auto grey = save("a.jpg", {8, 8}, Bytes(128, 90), {2, 8});
    EXPECT_EQ(io::ImageReader(grey).format(), (io::PixelFormat{1, 8}));
    EXPECT_THAT(read_pixels(grey),
                testing::Pointwise(IsWithinJpegError(), plain({8, 8}, {90, 90, 90, 255})));
    EXPECT_THAT(read_pixels(save("b.jpg", {1, 1}, Bytes{20, 120, 220}, {3, 8})),
                testing::Pointwise(IsWithinJpegError(), Bytes{20, 120, 220, 255}));
    EXPECT_THAT([&] { save("c.jpg", {1, 1}, Bytes(2), {1, 16}); }, IsRefusedWith("16-bit"));
}

TEST_F(Image, AFileCutAnywhereIsRefusedBeforeDecoding) {
    for (const char* name : {"rgba.png", "orange.jpg", "orange_progressive.jpg", "rgba.bmp"}) {
        const std::filesystem::path path = folder.write(name, contents(reference(name)));
        for (std::uintmax_t length = std::filesystem::file_size(path); length-- > 0;) {
            std::filesystem::resize_file(path, length);
            EXPECT_THROW(io::ImageReader{path}, io::FileError) << name << " at " << length;
        }
    }
}

TEST_F(Image, WhatFollowsAJpegIsPassedOver) {
    EXPECT_EQ(read_pixels(folder.write("a.jpg", contents(reference("orange.jpg")) + "a video")),
              read_pixels(reference("orange.jpg")));
}

#ifdef YOKE_HAS_STB
/// rgb.bmp with some of its header replaced.
std::string patched_bmp(std::size_t offset, const std::string& bytes) {
    return contents(reference("rgb.bmp")).replace(offset, bytes.size(), bytes);
}

TEST_F(Image, BmpsReadAsTheirStoredValues) {
    Bytes rgb = read_pixels(reference("rgb.png"));
    EXPECT_EQ(read_pixels(reference("rgb.bmp")), rgb);
    EXPECT_EQ(read_pixels(reference("palette.bmp")), rgb);
    EXPECT_EQ(read_pixels(reference("rgba.bmp")), ramp<std::uint8_t>(24));
    std::rotate(rgb.begin(), rgb.begin() + 12, rgb.end());
    EXPECT_EQ(read_pixels(folder.write("top_down.bmp", patched_bmp(22, "\xFE\xFF\xFF\xFF"))), rgb);
}

TEST_F(Image, ABmpsPaletteOfGreysIsAGreyImage) {
    EXPECT_EQ(io::ImageReader(reference("grey.bmp")).format(), (io::PixelFormat{1, 8}));
    EXPECT_EQ(read_samples<std::uint8_t>(reference("grey.bmp"), 1), ramp<std::uint8_t>(6, 0, 40));
    EXPECT_EQ(read_samples<std::uint8_t>(reference("grey_1_bit.bmp"), 1),
              (Bytes{0, 0, 0, 255, 255, 255}));
}

TEST_F(Image, ABmpsPixelsAreFoundAfterAnyHeaderOrColourTable) {
    const Bytes rgb = read_pixels(reference("rgb.png"));
    const auto with_more = [&](const char* name, int info_bytes, const std::string& more) {
        std::string bmp = contents(reference(name)).insert(54, more);
        bmp[10] = static_cast<char>(54 + more.size());
        bmp[14] = static_cast<char>(info_bytes);
        return bmp;
    };
    const std::string masks("\0\0\xFF\0\0\xFF\0\0\xFF\0\0\0\0\0\0\xFF", 16);
    for (const int info_bytes : {40, 52, 56, 108, 124}) {
        const std::string table = with_more("rgb.bmp", info_bytes, std::string(100, 'x'));
        EXPECT_EQ(read_pixels(folder.write("a.bmp", table)), rgb) << info_bytes;

        std::string fields = with_more("rgba.bmp", info_bytes, masks + std::string(84, '\0'));
        fields[30] = 3;
        Bytes expected = ramp<std::uint8_t>(24);
        for (std::size_t i = 3; i < expected.size() && info_bytes < 56; i += 4) expected[i] = 255;
        EXPECT_EQ(read_pixels(folder.write("b.bmp", fields)), expected) << info_bytes;
    }
}

TEST_F(Image, BmpsThatWouldBeMisreadAreRefused) {
    const std::string whole = contents(reference("rgb.bmp"));
    EXPECT_THAT(reading(folder.write("a.bmp", whole.substr(0, 60))), IsRefusedWith("truncated"));
    EXPECT_THAT(reading(folder.write("b.bmp", "BM")), IsRefusedWith("truncated"));
    EXPECT_THAT(reading(folder.write("c.bmp", patched_bmp(30, "\1"))), IsRefusedWith("run-length"));
    EXPECT_THAT(reading(folder.write("d.bmp", patched_bmp(14, "\14"))), IsRefusedWith("OS/2"));
    EXPECT_THAT(reading(folder.write("e.bmp", patched_bmp(21, "\1"))), IsRefusedWith("is past"));
}
#else
TEST_F(Image, ABuildWithoutStbSaysWhyItReadsNoBmp) {
    EXPECT_THAT(reading(reference("rgb.bmp")), IsRefusedWith("libstb-dev"));
}
#endif

TEST_F(Image, JpegsReadAsOpaqueRgba) {
    const auto is_plain = [](std::array<std::uint8_t, 4> colour) {
        return testing::Pointwise(IsWithinJpegError(), plain({24, 16}, colour));
    };
    EXPECT_THAT(read_pixels(reference("orange.jpg")), is_plain({200, 100, 50, 255}));
    EXPECT_THAT(read_pixels(reference("orange_progressive.jpg")), is_plain({200, 100, 50, 255}));
    EXPECT_THAT(read_pixels(reference("grey.jpg")), is_plain({90, 90, 90, 255}));
}

TEST_F(Image, TheContentsTellTheFormat) {
    EXPECT_EQ(read_pixels(folder.write("misnamed.jpg", contents(reference("rgba.png")))),
              ramp<std::uint8_t>(24));
}

TEST_F(Image, ASavedPngIsExact) {
    const Bytes rgba = ramp<std::uint8_t>(7 * 5 * 4, 3, 11);
    const std::filesystem::path path = save("out.PNG", {7, 5}, rgba);
    EXPECT_EQ(io::ImageReader(path).size(), (io::ImageSize{7, 5}));
    EXPECT_EQ(read_pixels(path), rgba);
}

TEST_F(Image, ASavedJpegDropsAlpha) {
    EXPECT_THAT(read_pixels(save("out.jpeg", {9, 5}, plain({9, 5}, {20, 120, 220, 7}))),
                testing::Pointwise(IsWithinJpegError(), plain({9, 5}, {20, 120, 220, 255})));
}

TEST_F(Image, DamagedAndForeignFilesAreRefused) {
    const std::string png = contents(reference("rgba.png"));
    const std::string jpeg = contents(reference("orange.jpg"));
    std::string flipped = png;
    flipped[20] ^= 1;
    EXPECT_THAT(reading(folder.write("a.png", png.substr(0, 50))), IsRefusedWith("truncated"));
    EXPECT_THAT(reading(folder.write("b.png", flipped)), IsRefusedWith("CRC"));
    EXPECT_THAT(reading(folder.write("c.jpg", jpeg.substr(0, jpeg.size() - 10))),
                IsRefusedWith("truncated"));
    EXPECT_THAT(reading(folder.write("d.png", "GIF89a")), IsRefusedWith("not a PNG, JPEG"));
    EXPECT_THAT(reading(reference("orange_cmyk.jpg")), IsRefusedWith("CMYK"));
}

TEST_F(Image, AHugeImageIsRefusedByItsHeader) {
    std::string jpeg = contents(reference("orange.jpg"));
    const std::size_t height_and_width = jpeg.find("\xFF\xC0") + 5;
    jpeg.replace(height_and_width, 4, "\xEA\x60\xEA\x60");
    EXPECT_THAT(reading(folder.write("huge.jpg", jpeg)), IsRefusedWith("60000x60000 is past"));
}

TEST_F(Image, WhatCannotBeSavedLeavesNoFile) {
    EXPECT_THAT(saving("a.bmp", {1, 1}, 4), IsRefusedWith("must end in .png"));
    EXPECT_THAT(saving("a.png", {0, 1}, 0), IsRefusedWith("empty"));
    EXPECT_THAT(saving("a.png", {2, 2}, 4), IsRefusedWith("takes 16 bytes, not 4"));
    EXPECT_THAT(saving("a.jpg", {70000, 1}, 280000), IsRefusedWith("65500"));
    EXPECT_THAT(names_in(folder.path()), testing::IsEmpty());
}

}  // namespace
}  // namespace yoke::test
