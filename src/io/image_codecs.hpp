#pragma once

#include <csetjmp>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "io/file_error.hpp"
#include "io/image_size.hpp"
#include "io/input_file.hpp"
#include "io/orientation.hpp"
#include "io/output_file.hpp"

namespace yoke::io {

/// What is known of an image before it is decoded.
struct ImageHeader {
    ImageSize size;      ///< As it is stored.
    PixelFormat format;  ///< See ImageReader::format().
    Orientation orientation;
    bool is_truncated = false;
};

/// Takes the stored rows in turn, from the top. It does not throw.
using RowSink = std::function<void(std::span<const std::byte> row, PixelFormat format)>;

/// An image file whose header has been read.
class ImageDecoder {
public:
    ImageDecoder() = default;
    ImageDecoder(const ImageDecoder&) = delete;
    ImageDecoder& operator=(const ImageDecoder&) = delete;
    virtual ~ImageDecoder() = default;

    virtual void read(const RowSink& sink) = 0;

    ImageHeader header;
};

[[nodiscard]] std::unique_ptr<ImageDecoder> open_png(InputFile file);
[[nodiscard]] std::unique_ptr<ImageDecoder> open_jpeg(InputFile file);
[[nodiscard]] std::unique_ptr<ImageDecoder> open_bmp(InputFile file);

void write_png(OutputFile& file, ImageSize size, std::span<const std::byte> pixels,
               PixelFormat format);
void write_jpeg(OutputFile& file, ImageSize size, std::span<const std::byte> pixels,
                PixelFormat format);

/// Turns a C library's error callback, which must neither return nor throw, into a FileError.
class ErrorTrap {
public:
    ErrorTrap(std::filesystem::path path, std::string context)
        : path_(std::move(path)), problem_(std::move(context) + ": ") {}

    /// `calls` may be left by a jump, so it must own nothing that has a destructor.
    template <class Calls>
    void run(const Calls& calls) {
        if (setjmp(landing_) != 0) throw FileError(path_, problem_);
        calls();
    }

    /// For the callback: makes the current run() throw.
    [[noreturn]] void spring(const char* message) {
        problem_ += message;
        std::longjmp(landing_, 1);
    }

private:
    std::filesystem::path path_;
    std::string problem_;
    std::jmp_buf landing_{};
};

}  // namespace yoke::io
