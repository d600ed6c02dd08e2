#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>
#include <utility>
#include <vector>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/image_codecs.hpp"
#include "io/pixel_conversion.hpp"

namespace yoke::io {
namespace {

constexpr int quality = 95;
constexpr int exif_marker = JPEG_APP0 + 1;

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

/// A JPEG's header gives no length, but the marker of its end cannot occur in compressed data.
/// Cameras put other data after it.
bool has_end_marker(InputFile& file, std::uint64_t from) {
    constexpr std::string_view marker = "\xFF\xD9";
    constexpr std::uint64_t block_bytes = 1 << 16;
    const std::uint64_t position = file.position();
    bool found = false;
    // The blocks overlap by a byte.
    for (; !found && from < file.size(); from += block_bytes - 1) {
        file.seek(from);
        found = file.read_text(std::min(block_bytes, file.remaining())).find(marker) !=
                std::string::npos;
    }
    file.seek(position);
    return found;
}

class JpegDecoder final : public ImageDecoder {
public:
    explicit JpegDecoder(InputFile file)
        : file_(std::move(file)), trap_(file_.path(), "unusable JPEG") {
        jpeg_decompress_struct& codec = state_.codec;
        trap_.run([&] {
            jpeg_create_decompress(&codec);
            jpeg_stdio_src(&codec, file_.stream());
            jpeg_save_markers(&codec, exif_marker, 0xFFFF);
            jpeg_read_header(&codec, TRUE);
        });
        if (codec.out_color_space == JCS_CMYK) {
            throw FileError(file_.path(), "a CMYK JPEG has no RGB values: convert it to RGB");
        }
        header.size = {codec.image_width, codec.image_height};
        header.format = {codec.out_color_space == JCS_GRAYSCALE ? 1U : 3U, 8};
        header.is_truncated = !has_end_marker(file_, file_.position() - codec.src->bytes_in_buffer);
        for (jpeg_saved_marker_ptr saved = codec.marker_list; saved != nullptr;
             saved = saved->next) {
            const std::string_view data(reinterpret_cast<char*>(saved->data), saved->data_length);
            if (!data.starts_with(exif_signature)) continue;
            header.orientation = exif_orientation(file_.path(), data);
            break;
        }
    }

    void read(const RowSink& sink) override {
        jpeg_decompress_struct& codec = state_.codec;
        // Most callers want RGBA, which costs libjpeg no more than RGB.
        const PixelFormat format = header.format.is_grey() ? header.format : rgba8;
        std::vector<std::byte> row(header.size.row_bytes(format));
        trap_.run([&] {
            codec.out_color_space = format.is_grey() ? JCS_GRAYSCALE : JCS_EXT_RGBA;
            jpeg_start_decompress(&codec);
            for (std::uint64_t y = 0; y < header.size.height; ++y) {
                auto* samples = reinterpret_cast<JSAMPROW>(row.data());
                jpeg_read_scanlines(&codec, &samples, 1);
                sink(row, format);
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

void write_jpeg(OutputFile& file, ImageSize size, std::span<const std::byte> pixels,
                PixelFormat format) {
    const PixelFormat given = format.is_grey() ? PixelFormat{1, 8} : rgba8;
    std::vector<std::byte> row(size.row_bytes(given));
    const std::size_t pitch = size.row_bytes(format);
    ErrorTrap trap(file.path(), "cannot write");
    JpegState<jpeg_compress_struct> state(trap);
    jpeg_compress_struct& codec = state.codec;
    trap.run([&] {
        jpeg_create_compress(&codec);
        jpeg_stdio_dest(&codec, file.stream());
        codec.image_width = static_cast<JDIMENSION>(size.width);
        codec.image_height = static_cast<JDIMENSION>(size.height);
        codec.input_components = static_cast<int>(given.channels);
        codec.in_color_space = given.is_grey() ? JCS_GRAYSCALE : JCS_EXT_RGBA;
        jpeg_set_defaults(&codec);
        jpeg_set_quality(&codec, quality, TRUE);
        jpeg_start_compress(&codec, TRUE);
        for (std::size_t start = 0; start < pixels.size(); start += pitch) {
            convert_pixels(pixels.subspan(start, pitch), format, row.data(), given, given.bytes());
            auto* samples = reinterpret_cast<JSAMPROW>(row.data());
            jpeg_write_scanlines(&codec, &samples, 1);
        }
        jpeg_finish_compress(&codec);
    });
}

}  // namespace yoke::io
