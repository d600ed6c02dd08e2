// libpng's simplified API would apply gamma, so this uses the full one.

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "io/image_codecs.hpp"

namespace yoke::io {
namespace {

[[noreturn]] void on_error(png_structp png, png_const_charp message) {
    static_cast<ErrorTrap*>(png_get_error_ptr(png))->spring(message);
}

/// Warnings concern only metadata.
void on_warning(png_structp, png_const_charp) {}

void read_bytes(png_structp png, png_bytep data, std::size_t size) {
    auto* stream = static_cast<std::FILE*>(png_get_io_ptr(png));
    if (std::fread(data, 1, size, stream) != size) png_error(png, "the file is truncated");
}

/// Owns libpng's state for reading or for writing.
struct PngState {
    enum class Mode : std::uint8_t { read, write };

    PngState(Mode wanted, ErrorTrap& trap)
        : mode(wanted),
          png((mode == Mode::read ? png_create_read_struct : png_create_write_struct)(
              PNG_LIBPNG_VER_STRING, &trap, on_error, on_warning)),
          info(png_create_info_struct(png)) {
        if (info != nullptr) return;
        destroy();
        throw std::bad_alloc();
    }
    PngState(const PngState&) = delete;
    PngState& operator=(const PngState&) = delete;
    ~PngState() { destroy(); }

    void destroy() {
        if (mode == Mode::read) {
            png_destroy_read_struct(&png, &info, nullptr);
        } else {
            png_destroy_write_struct(&png, &info);
        }
    }

    Mode mode;
    png_structp png;
    png_infop info;
};

/// A PNG's own samples are big-endian.
void use_native_byte_order(png_structp png) {
    if (std::endian::native == std::endian::little) png_set_swap(png);
}

/// What libpng would tell only after decoding the pixels.
struct PngChunks {
    explicit PngChunks(InputFile& file) {
        constexpr std::uint64_t signature_bytes = 8;
        constexpr std::uint64_t length_and_type_bytes = 8;
        constexpr std::uint64_t checksum_bytes = 4;
        constexpr std::uint64_t max_exif_bytes = 1 << 16;
        const std::uint64_t position = file.position();
        file.seek(signature_bytes);
        while (!has_end && file.remaining() >= length_and_type_bytes) {
            const std::string start = file.read_text(length_and_type_bytes);
            const std::uint64_t length =
                png_get_uint_32(reinterpret_cast<png_const_bytep>(start.data()));
            if (length + checksum_bytes > file.remaining()) break;
            const std::uint64_t next = file.position() + length + checksum_bytes;
            if (start.ends_with("IDAT")) data_bytes += length;
            if (start.ends_with("eXIf")) exif = file.read_text(std::min(length, max_exif_bytes));
            has_end = start.ends_with("IEND");
            file.seek(next);
        }
        file.seek(position);
    }

    std::uint64_t data_bytes = 0;
    std::string exif;
    bool has_end = false;
};

class PngDecoder final : public ImageDecoder {
public:
    explicit PngDecoder(InputFile file)
        : file_(std::move(file)), trap_(file_.path(), "unusable PNG") {
        trap_.run([this] {
            // ImageReader has limits of its own, with a better message.
            png_set_user_limits(state_.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            png_set_read_fn(state_.png, file_.stream(), read_bytes);
            png_read_info(state_.png, state_.info);
        });
        png_structp png = state_.png;
        png_infop info = state_.info;
        header.size = {png_get_image_width(png, info), png_get_image_height(png, info)};
        header.format = stored_format();
        const PngChunks chunks(file_);
        const std::uint64_t bytes = png_get_rowbytes(png, info) * header.size.height;
        header.is_truncated = !chunks.has_end || bytes / max_deflate_ratio > chunks.data_bytes;
        if (!chunks.exif.empty()) header.orientation = exif_orientation(file_.path(), chunks.exif);
    }

    void read(const RowSink& sink) override {
        png_structp png = state_.png;
        int passes = 1;
        trap_.run([&] {
            png_set_expand(png);
            use_native_byte_order(png);
            passes = png_set_interlace_handling(png);
            png_read_update_info(png, state_.info);
        });
        const PixelFormat format{png_get_channels(png, state_.info), header.format.bits};
        const std::size_t row_bytes = header.size.row_bytes(format);
        // Each pass of an interlaced image adds to all the rows.
        const std::size_t kept_rows = passes > 1 ? header.size.height : 1;
        std::vector<std::byte> rows(kept_rows * row_bytes);
        trap_.run([&] {
            for (int pass = 1; pass <= passes; ++pass) {
                for (std::size_t y = 0; y < header.size.height; ++y) {
                    std::byte* row = &rows[y % kept_rows * row_bytes];
                    png_read_row(png, reinterpret_cast<png_bytep>(row), nullptr);
                    if (pass == passes) sink({row, row_bytes}, format);
                }
            }
        });
    }

private:
    [[nodiscard]] PixelFormat stored_format() const {
        const int type = png_get_color_type(state_.png, state_.info);
        const bool is_grey = type == PNG_COLOR_TYPE_PALETTE ? has_grey_palette()
                                                            : (type & PNG_COLOR_MASK_COLOR) == 0;
        const bool has_alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 ||
                               png_get_valid(state_.png, state_.info, PNG_INFO_tRNS) != 0;
        return {(is_grey ? 1U : 3U) + (has_alpha ? 1U : 0U),
                png_get_bit_depth(state_.png, state_.info) == 16 ? 16U : 8U};
    }

    [[nodiscard]] bool has_grey_palette() const {
        png_colorp palette = nullptr;
        int count = 0;
        png_get_PLTE(state_.png, state_.info, &palette, &count);
        return std::all_of(palette, palette + count, [](png_color colour) {
            return colour.red == colour.green && colour.red == colour.blue;
        });
    }

    InputFile file_;
    ErrorTrap trap_;
    PngState state_{PngState::Mode::read, trap_};
};

}  // namespace

std::unique_ptr<ImageDecoder> open_png(InputFile file) {
    return std::make_unique<PngDecoder>(std::move(file));
}

void write_png(OutputFile& file, ImageSize size, std::span<const std::byte> pixels,
               PixelFormat format) {
    const int type = (format.is_grey() ? 0 : PNG_COLOR_MASK_COLOR) |
                     (format.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0);
    ErrorTrap trap(file.path(), "cannot write");
    const PngState state(PngState::Mode::write, trap);
    trap.run([&] {
        png_init_io(state.png, file.stream());
        png_set_IHDR(state.png, state.info, static_cast<png_uint_32>(size.width),
                     static_cast<png_uint_32>(size.height), static_cast<int>(format.bits), type,
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        // Trying every filter and searching for matches take several times as long.
        png_set_filter(state.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
        png_set_compression_level(state.png, Z_BEST_SPEED);
        png_set_compression_strategy(state.png, Z_RLE);
        png_write_info(state.png, state.info);
        use_native_byte_order(state.png);
        for (std::size_t row = 0; row < pixels.size(); row += size.row_bytes(format)) {
            png_write_row(state.png, reinterpret_cast<png_const_bytep>(&pixels[row]));
        }
        png_write_end(state.png, nullptr);
    });
}

}  // namespace yoke::io
