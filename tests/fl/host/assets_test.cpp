#include "fl/assets/assets.hpp"

#include <algorithm>
#include <cmath>

#include "support/rig.hpp"
#include "support/temp_dir.hpp"
#include "tools/files.hpp"

namespace yoke::fl::detail {
namespace {

using test::refuses;
using Bytes = std::vector<std::uint8_t>;

Image noise(Size size) {
    Image image{size, Bytes(size.bytes())};
    for (std::uint32_t i = 0; i < image.rgba.size(); ++i) {
        image.rgba[i] = static_cast<std::uint8_t>(scramble(i + 1));
    }
    return image;
}

double bilinear(const Image& image, Size size, std::size_t byte) {
    const auto position = [](std::size_t i, double from, double to) {
        return std::clamp((static_cast<double>(i) + 0.5) * from / to - 0.5, 0.0, from - 1);
    };
    const double x = position(byte / 4 % size.width, image.size.width, size.width);
    const double y = position(byte / 4 / size.width, image.size.height, size.height);
    const auto at = [&](double column, double row) -> double {
        return image.rgba[4 * static_cast<std::size_t>(row * image.size.width + column) + byte % 4];
    };
    const auto along = [&](double row) {
        return std::lerp(at(std::floor(x), row), at(std::ceil(x), row), x - std::floor(x));
    };
    return std::lerp(along(std::floor(y)), along(std::ceil(y)), y - std::floor(y));
}

TEST(Resizing, IsBilinearAndRoundsHalvesUp) {
    const std::vector<Size> sizes{{1, 1}, {2, 2}, {1, 9}, {7, 1}, {4, 6}, {13, 5}, {31, 40}};
    for (const Size from : sizes) {
        const Image source = noise(from);
        for (const Size to : sizes) {
            Image expected{to, Bytes(to.bytes())};
            for (std::size_t i = 0; i < to.bytes(); ++i) {
                expected.rgba[i] = static_cast<std::uint8_t>(bilinear(source, to, i) + 0.5 + 1e-9);
            }
            EXPECT_EQ(resized(source, to), expected);
        }
    }
}

TEST(Resizing, TheLongestSideDoesNotOverflow) {
    const Size wide{Size::most_side, 2};
    const Image white = resized({{3, 1}, Bytes(12, 255)}, wide);
    EXPECT_EQ(white.rgba, Bytes(wide.bytes(), 255));
    EXPECT_EQ(resized(white, {1, 1}).rgba, Bytes(4, 255));
}

TEST(Sizes, MustHavePixelsAndKeepToTheLimits) {
    require_usable({65'536, 4096});
    EXPECT_THAT([] { require_usable({0, 5}); }, refuses("0x5", "empty"));
    EXPECT_THAT([] { require_usable({1, 65'537}); }, refuses("1x65537", "65536"));
    EXPECT_THAT([] { require_usable({65'536, 65'536}); }, refuses("268435456"));
}

TEST(Images, LoadWhatWasSavedAndSurviveAFailedSave) {
    const test::TempDir folder;
    const std::filesystem::path path = folder.path() / "a.png";
    const Image image = noise({9, 4});
    image.save(path);
    const Image too_short{{9, 4}, Bytes(3)};
    EXPECT_THAT([&] { too_short.save(path); }, refuses<Error>("144 bytes"));
    EXPECT_EQ(Image::load(path), image);
}

TEST(Images, PastTheLimitsAreRefusedByTheirHeader) {
    const test::TempDir folder;
    std::string jpeg = test::contents(test::reference("orange.jpg"));
    jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "AAAA");
    EXPECT_THAT([&] { return Image::load(folder.write("a.jpg", jpeg)); },
                refuses<Error>("16705x16705", "268435456"));
}

Bytes csv(std::string_view text) {
    const test::TempDir folder;
    return load_csv(folder.write("a.csv", text));
}

TEST(Csv, IsReadAsEditorsAndSpreadsheetsSaveIt) {
    for (const char* text :
         {"0,7,20,255", " 0 ,\t7,\n20,\n255,\n", "0,7\r\n20,255\r\n", "0\r7\r20\r255",
          "\uFEFF0,7,20,255", "0,7\n,20\n,255", R"("0","7","20","255")", "sep=;\n0;7;20;255",
          "0,0;7,0;20,0;255,0", "0\t7\n20\t255", "0,7,20\n,,\n\n255,,\n", "0.0,+7,2.0e+01,0255",
          "0,7\xC2\xA0,20,255", "low,high\n0,7\n20,255"}) {
        EXPECT_EQ(csv(text), (Bytes{0, 7, 20, 255})) << text;
    }
}

TEST(Csv, WhatIsNotAByteIsRefusedWithItsPlace) {
    for (const std::string value : {"256", "-1", "1.5", "1 2", "0x10", "nan", "level"}) {
        EXPECT_THAT([&] { csv("1,2\n3," + value); }, refuses<Error>("line 2, field 2", value));
    }
    EXPECT_THAT([] { csv("1,5;2"); }, refuses<Error>("'1,5'"));
    EXPECT_THAT([] { csv("1,,2"); }, refuses<Error>("field 2", "missing"));
    EXPECT_THAT([] { csv(",1,2"); }, refuses<Error>("field 1", "missing"));
    EXPECT_THAT([] { csv(" \n"); }, refuses<Error>("no numbers"));
    EXPECT_THAT([] { csv({"1\0,\0", 4}); }, refuses<Error>("UTF-16"));
    EXPECT_THAT([] { return load_csv("absent.csv"); }, refuses<Error>("absent.csv"));
}

}  // namespace
}  // namespace yoke::fl::detail
