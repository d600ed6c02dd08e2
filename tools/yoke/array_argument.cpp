#include "array_argument.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "io/npz.hpp"
#include "io/value_conversion.hpp"
#include "numpy_types.hpp"
#include "picture_warnings.hpp"

namespace yoke::cli {

ArrayArgument::ArrayArgument(const Runtime& runtime, Parameter parameter, const Zeros& zeros)
    : runtime_(runtime),
      parameter_(std::move(parameter)),
      layout_(numpy_layout(parameter_, zeros.shape)),
      array_(runtime_.array(parameter_.type, std::reduce(zeros.shape.begin(), zeros.shape.end(),
                                                         std::uint64_t{1}, std::multiplies()))) {}

ArrayArgument::ArrayArgument(const Runtime& runtime, Parameter parameter, const DataFile& file)
    : runtime_(runtime), parameter_(std::move(parameter)), path_(file.path) {
    try {
        open(file);
    } catch (const io::FileError& error) {
        refuse(error.what());
    }
}

void ArrayArgument::open(const DataFile& file) {
    const std::optional<io::FileFormat> format = io::format_of(path_);
    if (format == io::FileFormat::npy) {
        take(source_.emplace<io::NpyReader>(path_).layout());
    } else if (format == io::FileFormat::npz) {
        take(source_.emplace<io::NpyReader>(io::open_npz(path_, file.key)).layout());
    } else if (format == io::FileFormat::csv) {
        if (takes_any_type(parameter_) || !io::is_number(numpy_type(parameter_))) {
            refuse(
                fmt::format("{} holds numbers, but the kernel takes {}*: give an .npy or .bin file",
                            path_.string(), parameter_.type_name));
        }
        take(source_.emplace<io::CsvTable>(io::read_csv(path_, numpy_type(parameter_))).layout);
    } else if (format == io::FileFormat::raw) {
        open_raw();
    } else {
        open_picture();
    }
}

void ArrayArgument::open_raw() {
    const std::uint64_t bytes = source_.emplace<io::InputFile>(path_).size();
    const std::size_t size = parameter_.type.size;
    if (bytes % size != 0) {
        refuse(fmt::format("{} holds {} bytes, which is not a whole number of {}, at {} bytes each",
                           path_.string(), bytes, parameter_.type_name, size));
    }
    allocate(numpy_layout(parameter_, {bytes / size}));
}

void ArrayArgument::open_picture() {
    const io::PixelFormat stored = source_.emplace<io::ImageReader>(path_).format();
    const Scalar scalar = parameter_.type.scalar;
    const bool is_deep = stored.bits == 16;
    if (scalar != Scalar::u8 && (scalar != Scalar::u16 || !is_deep) &&
        !takes_any_type(parameter_)) {
        refuse(fmt::format(
            "{0} holds uint{1} samples, for {2}* or {2}4*, but the kernel takes {3}*",
            path_.string(), stored.bits, is_deep ? "ushort" : "uchar", parameter_.type_name));
    }
    set_pixel_format(widest_format(parameter_.type, stored));
}

void ArrayArgument::set_pixel_format(io::PixelFormat format) {
    pixel_format_ = format;
    const io::ImageSize size = std::get<io::ImageReader>(source_).size();
    io::NpyLayout layout{{io::NpyType::Kind::unsigned_integer, format.bits / 8},
                         {size.height, size.width}};
    if (format.channels > 1) layout.shape.push_back(format.channels);
    take(layout);
}

void ArrayArgument::take(const io::NpyLayout& stored) {
    if (const std::optional<std::string> problem = mismatch(stored, parameter_)) {
        refuse(fmt::format("{} {}", path_.string(), *problem));
    }
    allocate(converted(stored, parameter_));
}

void ArrayArgument::allocate(io::NpyLayout layout) {
    layout_ = std::move(layout);
    array_ = runtime_.array(parameter_.type, layout_.bytes() / parameter_.type.size);
}

void ArrayArgument::refuse(const std::string& problem) const {
    throw ArgumentError(fmt::format("argument '{}': {}", parameter_.name, problem));
}

bool ArrayArgument::needs_reach() const {
    return std::holds_alternative<io::ImageReader>(source_) && parameter_.type.width == 1 &&
           !takes_any_type(parameter_);
}

void ArrayArgument::fit_to(ArgumentReach reach, Console& console) {
    const auto& image = std::get<io::ImageReader>(source_);
    set_pixel_format(format_for_reach({image.size(), pixel_format_}, image.format(), reach));
    if (!seems_to_expect_fewer({image.size(), pixel_format_}, reach)) return;
    console.warn(
        fmt::format("{} is read as RGBA, {} bytes a pixel, but the kernel uses only the first {} "
                    "of its {} bytes",
                    path_.string(), pixel_format_.bytes(), reach.end, layout_.bytes()));
}

void ArrayArgument::load(Console& console) try {
    if (std::holds_alternative<std::monostate>(source_)) return;
    const View<std::byte> data = array_.overwrite_bytes();
    if (auto* npy = std::get_if<io::NpyReader>(&source_)) npy->read(data, layout_.type.component());
    if (auto* csv = std::get_if<io::CsvTable>(&source_)) std::ranges::copy(csv->data, data.begin());
    if (auto* raw = std::get_if<io::InputFile>(&source_)) raw->read(data);
    if (auto* image = std::get_if<io::ImageReader>(&source_)) {
        image->read(data, pixel_format_);
        warn_if_rounded(console, path_, image->format(), pixel_format_,
                        "ushort* and ushort4* get them as they are");
    }
    source_ = std::monostate();
} catch (const io::FileError& error) {
    refuse(error.what());
}

std::optional<unsigned> ArrayArgument::sample_bits() const {
    const io::NpyType& type = layout_.type;
    if (type.kind != io::NpyType::Kind::unsigned_integer || type.size > 2) return std::nullopt;
    return static_cast<unsigned>(8 * type.size);
}

std::optional<Picture> ArrayArgument::picture() const {
    const std::vector<std::uint64_t>& shape = layout_.shape;
    const std::optional<unsigned> bits = sample_bits();
    // Two axes of which the last is a vector's components are a list of pixels.
    const bool is_grey =
        shape.size() == 2 &&
        (parameter_.type.width == 1 || shape[1] * layout_.type.size != parameter_.type.size);
    const std::uint64_t channels = is_grey ? 1 : shape.size() == 3 ? shape[2] : 0;
    if (!bits || channels < 1 || channels > 4) return std::nullopt;
    return Picture{{shape[1], shape[0]}, {static_cast<unsigned>(channels), *bits}};
}

}  // namespace yoke::cli
