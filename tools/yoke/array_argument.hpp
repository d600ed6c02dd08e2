#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include <yoke/array.hpp>
#include <yoke/kernel.hpp>
#include <yoke/reach.hpp>
#include <yoke/runtime.hpp>

#include "console.hpp"
#include "io/csv.hpp"
#include "io/image.hpp"
#include "io/input_file.hpp"
#include "io/npy.hpp"
#include "pixel_choice.hpp"
#include "run_request.hpp"

namespace yoke::cli {

/// The array for a pointer parameter, with the shape that it has in files. Making one reads only a
/// file's header, where it has one, so that a whole command can be checked before data is loaded.
/// Failures throw ArgumentError, with the parameter's name.
class ArrayArgument {
public:
    ArrayArgument(const Runtime& runtime, Parameter parameter, const Zeros& zeros);
    ArrayArgument(const Runtime& runtime, Parameter parameter, const DataFile& file);

    /// Whether it is a picture whose channels depend on the launch. It has RGBA until it is told.
    [[nodiscard]] bool needs_reach() const;
    /// Replaces array().
    void fit_to(ArgumentReach reach, Console& console);

    /// Reads the file's data, if there is a file. Call it once.
    void load(Console& console);

    [[nodiscard]] const AnyArray& array() const { return array_; }

    /// How the array is saved as .npy.
    [[nodiscard]] const io::NpyLayout& layout() const { return layout_; }

    /// 8 or 16 if the elements are unsigned integers that an image can hold.
    [[nodiscard]] std::optional<unsigned> sample_bits() const;

    /// What it is by its shape: (height, width), or (height, width, channels).
    [[nodiscard]] std::optional<Picture> picture() const;

private:
    void open(const DataFile& file);
    void open_raw();
    void open_picture();
    void set_pixel_format(io::PixelFormat format);
    /// Makes the array for values that a file holds.
    void take(const io::NpyLayout& stored);
    void allocate(io::NpyLayout layout);
    [[noreturn]] void refuse(const std::string& problem) const;

    Runtime runtime_;
    Parameter parameter_;
    std::filesystem::path path_;
    std::variant<std::monostate, io::NpyReader, io::CsvTable, io::InputFile, io::ImageReader>
        source_;
    io::PixelFormat pixel_format_;  ///< That an image is read in.
    io::NpyLayout layout_;
    AnyArray array_;
};

}  // namespace yoke::cli
