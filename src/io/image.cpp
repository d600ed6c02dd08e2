#include "io/image.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "io/image_codecs.hpp"
#include "io/pixel_conversion.hpp"

namespace yoke::io {
namespace {

constexpr ImageLimits jpeg_limits{.side = 65'500};

std::unique_ptr<ImageDecoder> open_image(const std::filesystem::path& path) {
    InputFile file(path);
    if (file.continues_with("\x89PNG")) return open_png(std::move(file));
    if (file.continues_with("\xFF\xD8")) return open_jpeg(std::move(file));
    if (file.continues_with("BM")) return open_bmp(std::move(file));
    throw FileError(path, "not a PNG, JPEG or BMP image");
}

void check_limits(const std::filesystem::path& path, ImageSize size, ImageLimits limits) {
    if (size.width > limits.side || size.height > limits.side || size.pixels() > limits.pixels) {
        throw FileError(path,
                        fmt::format("{}x{} is past the limit of {} pixels a side and {} in all",
                                    size.width, size.height, limits.side, limits.pixels));
    }
}

void check_format(const std::filesystem::path& path, PixelFormat format) {
    if (format.channels >= 1 && format.channels <= 4 && (format.bits == 8 || format.bits == 16)) {
        return;
    }
    throw FileError(path, fmt::format("an image has 1 to 4 channels of 8 or 16 bits, not {} of {}",
                                      format.channels, format.bits));
}

void check_size(const std::filesystem::path& path, ImageSize size, PixelFormat format,
                std::size_t bytes) {
    if (bytes == size.bytes(format)) return;
    throw FileError(path, fmt::format("a {}x{} image takes {} bytes, not {}", size.width,
                                      size.height, size.bytes(format), bytes));
}

/// Where the stored pixels go in an upright image, in bytes.
struct PixelPlaces {
    PixelPlaces(ImageSize upright, PixelFormat format, Orientation orientation)
        : step(format.bytes()), pitch(static_cast<std::ptrdiff_t>(upright.row_bytes(format))) {
        const auto flip = [this](std::ptrdiff_t& stride, std::uint64_t count) {
            first += stride * static_cast<std::ptrdiff_t>(count - 1);
            stride = -stride;
        };
        if (orientation.flips_x) flip(step, upright.width);
        if (orientation.flips_y) flip(pitch, upright.height);
        if (orientation.transposed) std::swap(step, pitch);
    }

    std::ptrdiff_t first = 0;
    std::ptrdiff_t step;   ///< To the next pixel of a stored row.
    std::ptrdiff_t pitch;  ///< To the next stored row.
};

}  // namespace

ImageReader::ImageReader(const std::filesystem::path& path, ImageLimits limits)
    : path_(path), decoder_(open_image(path)) {
    check_limits(path_, size(), limits);
    if (decoder_->header.is_truncated) throw FileError(path_, "the file is truncated");
}

ImageReader::ImageReader(ImageReader&&) noexcept = default;
ImageReader& ImageReader::operator=(ImageReader&&) noexcept = default;
ImageReader::~ImageReader() = default;

ImageSize ImageReader::size() const {
    const ImageSize stored = decoder_->header.size;
    return decoder_->header.orientation.transposed ? ImageSize{stored.height, stored.width}
                                                   : stored;
}

PixelFormat ImageReader::format() const {
    return decoder_->header.format;
}

void ImageReader::read(std::span<std::byte> pixels, PixelFormat format) {
    check_format(path_, format);
    check_size(path_, size(), format, pixels.size());
    const PixelPlaces places(size(), format, decoder_->header.orientation);
    std::ptrdiff_t offset = places.first;
    decoder_->read([&](std::span<const std::byte> row, PixelFormat row_format) {
        convert_pixels(row, row_format, pixels.data() + offset, format, places.step);
        offset += places.pitch;
    });
}

void check_image_output(const std::filesystem::path& path, ImageSize size, PixelFormat format) {
    const bool is_png = format_of(path) == FileFormat::png;
    if (!is_png && format_of(path) != FileFormat::jpeg) {
        throw FileError(path, "an image's name must end in .png, .jpg or .jpeg");
    }
    check_format(path, format);
    if (!is_png && format.bits > 8) {
        throw FileError(path, "a JPEG cannot hold 16-bit samples: save them as .png");
    }
    check_limits(path, size, is_png ? ImageLimits{} : jpeg_limits);
    if (size.pixels() == 0) throw FileError(path, "an image cannot be empty");
}

void write_image(OutputFile& file, ImageSize size, std::span<const std::byte> pixels,
                 PixelFormat format) {
    check_image_output(file.path(), size, format);
    check_size(file.path(), size, format, pixels.size());
    if (format_of(file.path()) == FileFormat::png) {
        write_png(file, size, pixels, format);
    } else {
        write_jpeg(file, size, pixels, format);
    }
}

}  // namespace yoke::io
