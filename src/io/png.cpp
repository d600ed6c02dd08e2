// libpng's simplified API would apply gamma, so this uses the full one.

#include <png.h>
#include <zlib.h>

#include <new>
#include <utility>

#include "io/image_codecs.hpp"

namespace yoke::io {
namespace {

[[noreturn]] void on_error(png_structp png, png_const_charp message) {
    static_cast<ErrorTrap*>(png_get_error_ptr(png))->spring(message);
}

/// Warnings concern only metadata, which is not used.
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
    }

    [[nodiscard]] ImageSize size() const override {
        return {png_get_image_width(state_.png, state_.info),
                png_get_image_height(state_.png, state_.info)};
    }

    void read(std::span<std::byte> rgba) override {
        trap_.run([&] {
            png_structp png = state_.png;
            png_set_expand(png);
            png_set_scale_16(png);
            png_set_gray_to_rgb(png);
            png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
            const int passes = png_set_interlace_handling(png);
            png_read_update_info(png, state_.info);
            for (int pass = 0; pass < passes; ++pass) {
                for (std::size_t row = 0; row < rgba.size(); row += size().row_bytes()) {
                    png_read_row(png, reinterpret_cast<png_bytep>(&rgba[row]), nullptr);
                }
            }
        });
    }

private:
    InputFile file_;
    ErrorTrap trap_;
    PngState state_{PngState::Mode::read, trap_};
};

}  // namespace

std::unique_ptr<ImageDecoder> open_png(InputFile file) {
    return std::make_unique<PngDecoder>(std::move(file));
}

void write_png(OutputFile& file, ImageSize size, std::span<const std::byte> rgba) {
    ErrorTrap trap(file.path(), "cannot write");
    const PngState state(PngState::Mode::write, trap);
    trap.run([&] {
        png_init_io(state.png, file.stream());
        png_set_IHDR(state.png, state.info, static_cast<png_uint_32>(size.width),
                     static_cast<png_uint_32>(size.height), 8, PNG_COLOR_TYPE_RGBA,
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        // Trying every filter and searching for matches take several times as long.
        png_set_filter(state.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
        png_set_compression_level(state.png, Z_BEST_SPEED);
        png_set_compression_strategy(state.png, Z_RLE);
        png_write_info(state.png, state.info);
        for (std::size_t row = 0; row < rgba.size(); row += size.row_bytes()) {
            png_write_row(state.png, reinterpret_cast<png_const_bytep>(&rgba[row]));
        }
        png_write_end(state.png, nullptr);
    });
}

}  // namespace yoke::io
