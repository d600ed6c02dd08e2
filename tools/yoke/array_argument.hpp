#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include <yoke/array.hpp>
#include <yoke/kernel.hpp>
#include <yoke/runtime.hpp>

#include "io/image.hpp"
#include "io/npy.hpp"
#include "run_request.hpp"

namespace yoke::cli {

/// The array for a pointer parameter, with the shape that it has in files. Making one reads only a
/// file's header, so that a whole command can be checked before any data is loaded.
class ArrayArgument {
public:
    ArrayArgument(const Runtime& runtime, const Parameter& parameter, Zeros zeros);

    /// Throws if the file's elements do not suit the parameter.
    ArrayArgument(const Runtime& runtime, const Parameter& parameter,
                  const std::filesystem::path& file);

    /// Reads the file's data, if there is a file. Call it once.
    void load();

    [[nodiscard]] const AnyArray& array() const { return array_; }

    /// How the array is saved as .npy.
    [[nodiscard]] const io::NpyLayout& layout() const { return layout_; }

    /// Whether the elements are unsigned bytes, as an image's are.
    [[nodiscard]] bool holds_bytes() const;

    /// The size of the input, if that was an image or bytes shaped as (height, width, 4).
    [[nodiscard]] std::optional<io::ImageSize> image_size() const;

private:
    std::variant<std::monostate, io::NpyReader, io::ImageReader> reader_;
    io::NpyLayout layout_;
    AnyArray array_;
};

}  // namespace yoke::cli
