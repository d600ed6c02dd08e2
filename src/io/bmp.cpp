#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "io/image_codecs.hpp"

#ifdef YOKE_HAS_STB
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb_image.h>
#endif

namespace yoke::io {

#ifdef YOKE_HAS_STB
namespace {

/// stb makes up the pixels that a short file lacks, and misplaces them after some headers and
/// colour tables. So the headers are checked here, and stb is given them in one form: version 4,
/// then a full palette if there is to be one, and then the pixels.
class BmpDecoder final : public ImageDecoder {
public:
    explicit BmpDecoder(InputFile file)
        : file_(std::move(file)), headers_(file_.read_text(info_size_at + 4)) {
        const std::uint64_t info_bytes = field(info_size_at);
        if (info_bytes < masks_at - info_size_at) fail("it is in OS/2's format");
        headers_ += file_.read_text(masks_at - headers_.size());
        // A negative height says that the top row comes first.
        const std::int64_t height = static_cast<std::int32_t>(field(height_at));
        header.size = {field(width_at), static_cast<std::uint64_t>(std::abs(height))};
        if (header.size.pixels() == 0) fail("it has no pixels");

        const std::uint32_t depth = field(depth_at, 2);
        read_masks(info_bytes, depth);
        first_pixel_ = field(first_pixel_at);
        if (depth <= 8) read_palette(info_size_at + info_bytes, depth);
        set_field(info_size_at, version_4_end - info_size_at);
        set_field(first_pixel_at, headers_.size());

        const std::uint64_t row_bits = header.size.width * depth;
        const std::uint64_t bytes =
            (row_bits + 31) / 32 * 4 * (header.size.height - 1) + (row_bits + 7) / 8;
        header.is_truncated = first_pixel_ + bytes > file_.size();
    }

    void read(const RowSink& sink) override {
        file_.seek(first_pixel_);
        unread_headers_ = headers_;
        const stbi_io_callbacks callbacks{read_bytes, skip_bytes, [](void*) { return 0; }};
        const PixelFormat format = header.format;
        int width = 0;
        int height = 0;
        const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
            stbi_load_from_callbacks(&callbacks, this, &width, &height, nullptr,
                                     static_cast<int>(format.channels)),
            stbi_image_free);
        if (!pixels) fail(stbi_failure_reason());
        const std::size_t row_bytes = header.size.row_bytes(format);
        for (std::size_t y = 0; y < header.size.height; ++y) {
            sink(std::as_bytes(std::span(pixels.get() + y * row_bytes, row_bytes)), format);
        }
    }

private:
    // Offsets in the file.
    static constexpr std::size_t first_pixel_at = 10;
    static constexpr std::size_t info_size_at = 14;
    static constexpr std::size_t width_at = 18;
    static constexpr std::size_t height_at = 22;
    static constexpr std::size_t depth_at = 28;
    static constexpr std::size_t compression_at = 30;
    static constexpr std::size_t masks_at = 54;
    static constexpr std::size_t alpha_mask_at = 66;
    static constexpr std::size_t version_4_end = 122;

    [[nodiscard]] std::uint32_t field(std::size_t offset, std::size_t bytes = 4) const {
        std::uint32_t value = 0;
        while (bytes-- > 0)
            value = value << 8 | static_cast<std::uint8_t>(headers_[offset + bytes]);
        return value;
    }

    void set_field(std::size_t offset, std::size_t value) {
        for (std::size_t i = 0; i < 4; ++i)
            headers_[offset + i] = static_cast<char>(value >> 8 * i);
    }

    /// The masks are in one place, whether the header includes them or they follow it.
    void read_masks(std::uint64_t info_bytes, std::uint32_t depth) {
        constexpr std::uint32_t plain = 0;
        constexpr std::uint32_t bit_fields = 3;
        const std::uint32_t compression = field(compression_at);
        if (compression != plain && compression != bit_fields) {
            fail("it is compressed: save it without run-length encoding, or as a PNG");
        }
        if (depth != 1 && depth != 4 && depth != 8 && depth != 16 && depth != 24 && depth != 32) {
            fail(fmt::format("it has {} bits a pixel: save it as a PNG", depth));
        }
        if (compression == bit_fields) {
            headers_ += file_.read_text(info_size_at + info_bytes > alpha_mask_at ? 16 : 12);
        }
        headers_.resize(version_4_end);
        const bool has_alpha = compression == plain ? depth == 32 : field(alpha_mask_at) != 0;
        header.format = {has_alpha ? 4U : 3U, 8};
    }

    /// A palette of greys is how a BMP stores a grey image.
    void read_palette(std::uint64_t start, std::uint32_t depth) {
        if (start >= first_pixel_) fail("it has no palette");
        const std::uint64_t full_bytes = std::uint64_t{4} << depth;
        file_.seek(start);
        std::string palette = file_.read_text(std::min(first_pixel_ - start, full_bytes));
        palette.resize(full_bytes);
        bool is_grey = true;
        for (std::size_t i = 0; i < palette.size(); i += 4) {
            is_grey = is_grey && palette[i] == palette[i + 1] && palette[i] == palette[i + 2];
        }
        if (is_grey) header.format.channels = 1;
        headers_ += palette;
    }

    static int read_bytes(void* decoder, char* data, int size) {
        auto& self = *static_cast<BmpDecoder*>(decoder);
        const std::size_t copied = self.unread_headers_.copy(data, size);
        self.unread_headers_.remove_prefix(copied);
        return static_cast<int>(copied +
                                std::fread(data + copied, 1, size - copied, self.file_.stream()));
    }

    /// stb skips only the padding of rows.
    static void skip_bytes(void* decoder, int count) {
        std::fseek(static_cast<BmpDecoder*>(decoder)->file_.stream(), count, SEEK_CUR);
    }

    [[noreturn]] void fail(std::string_view problem) const {
        throw FileError(file_.path(), fmt::format("unusable BMP: {}", problem));
    }

    InputFile file_;
    std::string headers_;
    std::string_view unread_headers_;
    std::uint64_t first_pixel_ = 0;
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
