#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "io/image_codecs.hpp"

#ifdef YOKE_HAS_STB
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb_image.h>
#endif

namespace yoke::io {

#ifdef YOKE_HAS_STB
namespace {

std::uint32_t little_endian(std::string_view header, std::size_t offset, std::size_t bytes) {
    std::uint32_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<unsigned char>(header[offset + bytes]);
    return value;
}

class BmpDecoder final : public ImageDecoder {
public:
    /// The header is read here too, as stb makes up the pixels that a short file lacks, and some
    /// colours of an OS/2 palette.
    explicit BmpDecoder(InputFile file) : file_(std::move(file)) {
        constexpr std::uint32_t windows_header_bytes = 40;
        constexpr std::uint32_t plain = 0;
        constexpr std::uint32_t bit_fields = 3;
        file_bytes_ = file_.remaining();
        const std::string header = file_.read_text(34);
        if (little_endian(header, 14, 4) < windows_header_bytes) fail("it is in OS/2's format");
        const std::uint32_t compression = little_endian(header, 30, 4);
        if (compression != plain && compression != bit_fields) {
            fail("it is compressed: save it without run-length encoding, or as a PNG");
        }
        // A negative height says that the top row comes first.
        const std::int64_t height = static_cast<std::int32_t>(little_endian(header, 22, 4));
        size_ = {little_endian(header, 18, 4), static_cast<std::uint64_t>(std::abs(height))};
        if (size_.pixels() == 0) fail("it has no pixels");
        first_pixel_ = little_endian(header, 10, 4);
        row_bits_ = size_.width * little_endian(header, 28, 2);
    }

    [[nodiscard]] ImageSize size() const override { return size_; }

    void read(std::span<std::byte> rgba) override {
        const std::uint64_t padded_row = (row_bits_ + 31) / 32 * 4;
        if (first_pixel_ + padded_row * (size_.height - 1) + (row_bits_ + 7) / 8 > file_bytes_) {
            fail("the file is truncated");
        }
        if (std::fseek(file_.stream(), 0, SEEK_SET) != 0) fail(last_error());
        int width = 0;
        int height = 0;
        const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
            stbi_load_from_file(file_.stream(), &width, &height, nullptr, 4), stbi_image_free);
        if (!pixels) fail(stbi_failure_reason());
        if (std::cmp_not_equal(width, size_.width) || std::cmp_not_equal(height, size_.height)) {
            fail("it changed while it was read");
        }
        std::memcpy(rgba.data(), pixels.get(), rgba.size());
    }

private:
    [[noreturn]] void fail(std::string_view problem) const {
        throw FileError(file_.path(), fmt::format("unusable BMP: {}", problem));
    }

    InputFile file_;
    ImageSize size_;
    std::uint64_t file_bytes_ = 0;
    std::uint64_t first_pixel_ = 0;
    std::uint64_t row_bits_ = 0;
};

}  // namespace

std::unique_ptr<ImageDecoder> open_bmp(InputFile file) {
    return std::make_unique<BmpDecoder>(std::move(file));
}
#else
std::unique_ptr<ImageDecoder> open_bmp(InputFile file) {
    throw FileError(file.path(),
                    "this build of yoke cannot read BMP: convert the image to PNG, or install "
                    "stb (libstb-dev) and build again");
}
#endif

}  // namespace yoke::io
