#include <array>
#include <cstdio>
#include <utility>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/image_codecs.hpp"

namespace yoke::io {
namespace {

constexpr int quality = 95;

[[noreturn]] void on_error(j_common_ptr codec) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    codec->err->format_message(codec, message.data());
    static_cast<ErrorTrap*>(codec->client_data)->spring(message.data());
}

/// libjpeg only warns of lost data, and makes up the missing pixels.
void on_message(j_common_ptr codec, int level) {
    const int code = codec->err->msg_code;
    const bool is_warning = level < 0;
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                             code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (is_warning && !is_harmless) on_error(codec);
}

/// Owns libjpeg's state for compressing or for decompressing.
template <class Codec>
struct JpegState {
    explicit JpegState(ErrorTrap& trap) {
        codec.err = jpeg_std_error(&errors);
        codec.client_data = &trap;
        errors.error_exit = on_error;
        errors.emit_message = on_message;
    }
    JpegState(const JpegState&) = delete;
    JpegState& operator=(const JpegState&) = delete;
    ~JpegState() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&codec)); }

    jpeg_error_mgr errors{};
    Codec codec{};
};

class JpegDecoder final : public ImageDecoder {
public:
    explicit JpegDecoder(InputFile file)
        : file_(std::move(file)), trap_(file_.path(), "unusable JPEG") {
        jpeg_decompress_struct& codec = state_.codec;
        trap_.run([&] {
            jpeg_create_decompress(&codec);
            jpeg_stdio_src(&codec, file_.stream());
            jpeg_read_header(&codec, TRUE);
        });
        if (codec.out_color_space == JCS_CMYK) {
            throw FileError(file_.path(), "a CMYK JPEG has no RGB values: convert it to RGB");
        }
    }

    [[nodiscard]] ImageSize size() const override {
        return {state_.codec.image_width, state_.codec.image_height};
    }

    void read(std::span<std::byte> rgba) override {
        jpeg_decompress_struct& codec = state_.codec;
        trap_.run([&] {
            codec.out_color_space = JCS_EXT_RGBA;
            jpeg_start_decompress(&codec);
            for (std::size_t row = 0; row < rgba.size(); row += size().row_bytes()) {
                auto* samples = reinterpret_cast<JSAMPROW>(&rgba[row]);
                jpeg_read_scanlines(&codec, &samples, 1);
            }
        });
    }

private:
    InputFile file_;
    ErrorTrap trap_;
    JpegState<jpeg_decompress_struct> state_{trap_};
};

}  // namespace

std::unique_ptr<ImageDecoder> open_jpeg(InputFile file) {
    return std::make_unique<JpegDecoder>(std::move(file));
}

void write_jpeg(OutputFile& file, ImageSize size, std::span<const std::byte> rgba) {
    ErrorTrap trap(file.path(), "cannot write");
    JpegState<jpeg_compress_struct> state(trap);
    jpeg_compress_struct& codec = state.codec;
    trap.run([&] {
        jpeg_create_compress(&codec);
        jpeg_stdio_dest(&codec, file.stream());
        codec.image_width = static_cast<JDIMENSION>(size.width);
        codec.image_height = static_cast<JDIMENSION>(size.height);
        codec.input_components = 4;
        codec.in_color_space = JCS_EXT_RGBA;
        jpeg_set_defaults(&codec);
        jpeg_set_quality(&codec, quality, TRUE);
        jpeg_start_compress(&codec, TRUE);
        for (std::size_t row = 0; row < rgba.size(); row += size.row_bytes()) {
            // libjpeg's signature lacks the const, but it only reads.
            auto* samples = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(&rgba[row]));
            jpeg_write_scanlines(&codec, &samples, 1);
        }
        jpeg_finish_compress(&codec);
    });
}

}  // namespace yoke::io
