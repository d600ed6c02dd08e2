#include "io/image.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "io/image_codecs.hpp"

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

void check_size(const std::filesystem::path& path, ImageSize size, std::size_t bytes) {
    if (bytes == size.bytes()) return;
    throw FileError(path, fmt::format("a {}x{} image takes {} bytes, not {}", size.width,
                                      size.height, size.bytes(), bytes));
}

}  // namespace

ImageReader::ImageReader(const std::filesystem::path& path, ImageLimits limits)
    : path_(path), decoder_(open_image(path)) {
    check_limits(path_, size(), limits);
}

ImageReader::ImageReader(ImageReader&&) noexcept = default;
ImageReader& ImageReader::operator=(ImageReader&&) noexcept = default;
ImageReader::~ImageReader() = default;

ImageSize ImageReader::size() const {
    return decoder_->size();
}

void ImageReader::read(std::span<std::byte> rgba) {
    check_size(path_, size(), rgba.size());
    decoder_->read(rgba);
}

void check_image_output(const std::filesystem::path& path, ImageSize size) {
    const std::optional<FileFormat> format = format_of(path);
    if (format != FileFormat::png && format != FileFormat::jpeg) {
        throw FileError(path, "an image's name must end in .png, .jpg or .jpeg");
    }
    check_limits(path, size, format == FileFormat::png ? ImageLimits{} : jpeg_limits);
    if (size.pixels() == 0) throw FileError(path, "an image cannot be empty");
}

void write_image(OutputFile& file, ImageSize size, std::span<const std::byte> rgba) {
    check_image_output(file.path(), size);
    check_size(file.path(), size, rgba.size());
    if (format_of(file.path()) == FileFormat::png) {
        write_png(file, size, rgba);
    } else {
        write_jpeg(file, size, rgba);
    }
}

}  // namespace yoke::io
