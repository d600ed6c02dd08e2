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
    std::filesystem::path save(const std::string& name, io::ImageSize size, const Bytes& rgba) {
        io::OutputFile file(folder.path() / name);
        io::write_image(file, size, std::as_bytes(std::span(rgba)));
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
                IsRefusedWith("Premature end"));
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
