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
/// They keep their stored values: no gamma, colour profile or rotation tag is applied.
/// Failures throw FileError.
class ImageReader {
public:
    /// Reads the header. The contents tell the format, whatever the name says.
    explicit ImageReader(const std::filesystem::path& path, ImageLimits limits = {});
    ImageReader(ImageReader&&) noexcept;
    ImageReader& operator=(ImageReader&&) noexcept;
    ~ImageReader();

    [[nodiscard]] ImageSize size() const;

    /// Fills size().bytes() bytes. Call it once.
    void read(std::span<std::byte> rgba);

private:
    std::filesystem::path path_;
    std::unique_ptr<ImageDecoder> decoder_;
};

/// Throws FileError unless the name stands for an image format that can hold this size.
void check_image_output(const std::filesystem::path& path, ImageSize size);

/// Writes the format that the file's name stands for. JPEG drops the alpha channel.
void write_image(OutputFile& file, ImageSize size, std::span<const std::byte> rgba);

}  // namespace yoke::io
