#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "io/image_size.hpp"
#include "io/output_file.hpp"

namespace yoke::io {

/// In pixels.
struct ImageLimits {
    std::uint64_t side = 1'000'000;
    std::uint64_t pixels = std::uint64_t{1} << 30;
};

class ImageDecoder;

/// Reads a PNG, JPEG or BMP in two steps, so that the pixels can go straight to their place.
/// They are turned upright as an EXIF orientation says, and keep their stored values: no gamma or
/// colour profile is applied. Failures throw FileError.
class ImageReader {
public:
    /// Reads the header, and refuses a file that is too large or cut short. The contents tell the
    /// format, whatever the name says.
    explicit ImageReader(const std::filesystem::path& path, ImageLimits limits = {});
    ImageReader(ImageReader&&) noexcept;
    ImageReader& operator=(ImageReader&&) noexcept;
    ~ImageReader();

    /// Once it is upright.
    [[nodiscard]] ImageSize size() const;

    /// The smallest format that holds what the file's header allows. A palette counts as the
    /// colours in it, and samples of under 8 bits are scaled to 8.
    [[nodiscard]] PixelFormat format() const;

    /// Fills size().bytes(format) bytes. Call it once. Samples are scaled to the depth, to the
    /// nearest. Grey is repeated as colour, colour becomes grey by its luma, missing alpha is
    /// opaque, and unwanted alpha is dropped.
    void read(std::span<std::byte> pixels, PixelFormat format = rgba8);

private:
    std::filesystem::path path_;
    std::unique_ptr<ImageDecoder> decoder_;
};

/// Throws FileError unless the name stands for an image format that can hold this size and depth.
void check_image_output(const std::filesystem::path& path, ImageSize size,
                        PixelFormat format = rgba8);

/// Writes the format that the file's name stands for. JPEG drops the alpha channel.
void write_image(OutputFile& file, ImageSize size, std::span<const std::byte> pixels,
                 PixelFormat format = rgba8);

}  // namespace yoke::io
