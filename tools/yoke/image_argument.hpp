#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <variant>

#include <yoke/image.hpp>
#include <yoke/kernel.hpp>
#include <yoke/runtime.hpp>

#include "console.hpp"
#include "io/csv.hpp"
#include "io/image.hpp"
#include "io/npy.hpp"
#include "run_request.hpp"

namespace yoke::cli {

/// The image for an image parameter. As with ArrayArgument, making one reads only a file's header,
/// and failures throw ArgumentError with the parameter's name.
class ImageArgument {
public:
    /// The request is for a file or for zeros.
    ImageArgument(const Runtime& runtime, const Kernel& kernel, std::size_t parameter,
                  const ArgumentRequest& request);

    /// Reads the file's data, if there is a file. Call it once.
    void load(Console& console);

    [[nodiscard]] const Image& image() const { return image_; }

    /// How it is saved as .npy: its sides with the last first, and then its channels if several.
    [[nodiscard]] io::NpyLayout layout() const;

private:
    /// What the file, or zeros, would be as a NumPy array.
    [[nodiscard]] io::NpyLayout open(const ArgumentRequest& request);
    void make(const Runtime& runtime, io::NpyLayout stored, FormatChoice choice);
    void load_picture(io::ImageReader& picture, std::span<std::byte> pixels,
                      Console& console) const;

    Parameter parameter_;
    std::optional<Scalar> seen_;  ///< See Kernel::channel_scalar().
    std::filesystem::path path_;
    std::variant<std::monostate, io::NpyReader, io::CsvTable, io::ImageReader> source_;
    bool lacks_alpha_ = false;  ///< The file has three channels.
    Image image_;
};

}  // namespace yoke::cli
