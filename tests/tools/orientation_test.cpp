#include <boost/crc.hpp>

#include "files.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

std::string number_in(std::size_t bytes, std::size_t value, bool is_big_endian = true) {
    std::string text;
    for (std::size_t i = 0; i < bytes; ++i) {
        text += static_cast<char>(value >> 8 * (is_big_endian ? bytes - 1 - i : i));
    }
    return text;
}

/// A TIFF header, and a directory that has only the orientation.
std::string exif_with(unsigned orientation, bool is_big_endian) {
    const std::vector<std::pair<std::size_t, std::size_t>> fields{
        {2, 42}, {4, 8}, {2, 1}, {2, 0x0112}, {2, 3}, {4, 1}, {2, orientation}, {2, 0}, {4, 0}};
    std::string exif = is_big_endian ? "MM" : "II";
    for (const auto& [bytes, value] : fields) exif += number_in(bytes, value, is_big_endian);
    return exif;
}

std::string jpeg_with(const std::string& exif) {
    const std::string segment = std::string("Exif\0\0", 6) + exif;
    return contents(reference("blocks.jpg"))
        .insert(2, "\xFF\xE1" + number_in(2, segment.size() + 2) + segment);
}

#ifdef YOKE_HAS_EXIF
std::string png_with(const std::string& exif, const char* next_chunk) {
    const std::string chunk = "eXIf" + exif;
    boost::crc_32_type crc;
    crc.process_bytes(chunk.data(), chunk.size());
    std::string png = contents(reference("grey.png"));
    return png.insert(png.find(next_chunk) - 4,
                      number_in(4, exif.size()) + chunk + number_in(4, crc.checksum()));
}

/// The rows of a picture of flat blocks, each as its grey level over 40.
std::string blocks_of(const std::filesystem::path& path, std::size_t side) {
    const io::ImageSize size = io::ImageReader(path).size();
    const std::vector<std::uint8_t> rgba = read_pixels(path);
    std::string rows;
    for (std::size_t y = 0; y < size.height; y += side) {
        if (y > 0) rows += ' ';
        for (std::size_t x = 0; x < size.width; x += side) {
            rows += std::to_string((rgba[4 * (y * size.width + x)] + 20) / 40);
        }
    }
    return rows;
}

TEST(Orientation, EveryTagTurnsAnImageAsViewersDo) {
    const TempDir folder;
    // By tag, of which 0 and 9 are not valid.
    const std::vector<std::string> upright{"012 345",  "012 345",  "210 543",  "543 210",
                                           "345 012",  "03 14 25", "30 41 52", "52 41 30",
                                           "25 14 03", "012 345"};
    for (unsigned tag = 0; tag < upright.size(); ++tag) {
        for (const bool is_big_endian : {false, true}) {
            const std::string exif = exif_with(tag, is_big_endian);
            EXPECT_EQ(blocks_of(folder.write("a.jpg", jpeg_with(exif)), 8), upright[tag]) << tag;
            EXPECT_EQ(blocks_of(folder.write("a.png", png_with(exif, "IDAT")), 1), upright[tag]);
            EXPECT_EQ(blocks_of(folder.write("b.png", png_with(exif, "IEND")), 1), upright[tag]);
        }
    }
}
#else
TEST(Orientation, ABuildWithoutLibexifRefusesWhatItCannotTurn) {
    const TempDir folder;
    EXPECT_THAT([&] { read_pixels(folder.write("a.jpg", jpeg_with(exif_with(6, true)))); },
                IsRefusedWith("libexif-dev"));
}
#endif

}  // namespace
}  // namespace yoke::test
