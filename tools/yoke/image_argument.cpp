#include "image_argument.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "image_channels.hpp"
#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "io/npz.hpp"
#include "io/value_conversion.hpp"
#include "numpy_types.hpp"
#include "picture_warnings.hpp"

namespace yoke::cli {
namespace {

/// As a NumPy array has them.
std::vector<std::string_view> sides_of(ImageKind kind) {
    switch (kind) {
        case ImageKind::image1d_array:
            return {"layers", "width"};
        case ImageKind::image2d:
            return {"height", "width"};
        case ImageKind::image2d_array:
            return {"layers", "height", "width"};
        case ImageKind::image3d:
            return {"depth", "height", "width"};
        default:
            return {"width"};
    }
}

/// Gives the parameter's name to any failure.
template <class Work>
void for_argument(const Parameter& parameter, Work work) {
    const auto refuse = [&](const std::exception& error) {
        throw ArgumentError(fmt::format("argument '{}': {}", parameter.name, error.what()));
    };
    try {
        work();
    } catch (const io::FileError& error) {
        refuse(error);
    } catch (const ArgumentError& error) {
        refuse(error);
    }
}

}  // namespace

ImageArgument::ImageArgument(const Runtime& runtime, const Kernel& kernel, std::size_t parameter,
                             const ArgumentRequest& request)
    : parameter_(kernel.parameters()[parameter]), seen_(kernel.channel_scalar(parameter)) {
    for_argument(parameter_,
                 [&] { make(runtime, open(request), request.format.value_or(FormatChoice{})); });
}

io::NpyLayout ImageArgument::open(const ArgumentRequest& request) {
    const std::size_t sides = sides_of(parameter_.image->kind).size();
    if (const auto* zeros = std::get_if<Zeros>(&request.value)) {
        path_ = "zeros";
        return {numpy_type(seen_ == Scalar::i32 ? Scalar::i32 : Scalar::u8), zeros->shape};
    }
    const auto& file = std::get<DataFile>(request.value);
    path_ = file.path;
    const std::optional<io::FileFormat> format = io::format_of(path_);
    if (format == io::FileFormat::npy) return source_.emplace<io::NpyReader>(path_).layout();
    if (format == io::FileFormat::npz)
        return source_.emplace<io::NpyReader>(io::open_npz(path_, file.key)).layout();
    if (format == io::FileFormat::raw)
        throw io::FileError(path_,
                            "raw bytes have no shape, which an image needs; give an .npy file");
    if (format == io::FileFormat::csv) {
        const std::optional<ChannelType> type =
            request.format ? request.format->type : std::nullopt;
        const Scalar scalar = type ? ImageFormat{ChannelOrder::r, *type}.pixel_type().scalar
                                   : seen_.value_or(Scalar::f32);
        return source_.emplace<io::CsvTable>(io::read_csv(path_, numpy_type(scalar))).layout;
    }

    const io::ImageReader& picture = source_.emplace<io::ImageReader>(path_);
    const io::ImageSize size = picture.size();
    io::NpyLayout layout{{io::NpyType::Kind::unsigned_integer, picture.format().bits / 8},
                         {size.height, size.width}};
    if (sides == 3) layout.shape.insert(layout.shape.begin(), 1);
    if (sides == 1 && size.height > 1) {
        throw io::FileError(path_, fmt::format("it has {} rows, and an {} only one", size.height,
                                               parameter_.type_name));
    }
    if (sides == 1) layout.shape = {size.width};
    return layout;
}

void ImageArgument::make(const Runtime& runtime, io::NpyLayout stored, FormatChoice choice) {
    const auto refuse = [&](const std::string& why) { throw io::FileError(path_, why); };
    const std::vector<std::string_view> sides = sides_of(parameter_.image->kind);
    const bool is_table = std::holds_alternative<io::NpyReader>(source_) ||
                          std::holds_alternative<io::CsvTable>(source_);
    std::vector<std::uint64_t>& shape = stored.shape;
    const bool tells_channels = is_table || shape.size() > sides.size();
    if (shape.size() == sides.size()) shape.push_back(is_table ? 1 : 4);
    if (shape.size() != sides.size() + 1 || shape.back() < 1 || shape.back() > 4) {
        refuse(fmt::format("its shape is ({}), but an {} takes ({}), and then up to 4 channels",
                           fmt::join(shape, ", "), parameter_.type_name, fmt::join(sides, ", ")));
    }
    if (!io::is_number(stored.type)) refuse("an image cannot hold " + stored.type.name());

    constexpr std::array orders{ChannelOrder::r, ChannelOrder::rg, ChannelOrder::rgba,
                                ChannelOrder::rgba};
    const ImageFormat format{choice.order.value_or(orders.at(shape.back() - 1)),
                             choice.type.value_or(channel_type_for(stored.type, seen_))};
    const ElementType pixel = format.pixel_type();
    lacks_alpha_ = shape.back() == 3 && pixel.width == 4;
    if (tells_channels && shape.back() != pixel.width && !lacks_alpha_)
        refuse(fmt::format("it has {} channels, and {} has {}", shape.back(), format.name(),
                           pixel.width));
    if (stored.type.kind == io::NpyType::Kind::floating &&
        numpy_type(pixel.scalar).kind != io::NpyType::Kind::floating)
        refuse(
            fmt::format("it holds {}, but {} needs integers", stored.type.name(), format.name()));
    if (std::holds_alternative<io::ImageReader>(source_) && !picture_format_for(format, 8))
        refuse(fmt::format("a picture cannot be read as {}; give an .npy file", format.name()));

    ImageSize::Extent extent{1, 1, 1};
    std::reverse_copy(shape.begin(), shape.end() - 1, extent.begin());
    image_ = runtime.image({parameter_.image->kind, extent}, format);
}

io::NpyLayout ImageArgument::layout() const {
    const ElementType pixel = image_.element_type();
    const ImageSize::Extent extent = image_.image_size().extent();
    const auto sides = static_cast<std::ptrdiff_t>(sides_of(parameter_.image->kind).size());
    io::NpyLayout layout{numpy_type(pixel.scalar), {extent.rend() - sides, extent.rend()}};
    if (pixel.width > 1) layout.shape.push_back(pixel.width);
    return layout;
}

void ImageArgument::load_picture(io::ImageReader& picture, std::span<std::byte> pixels,
                                 Console& console) const {
    const ImageFormat format = image_.format();
    const io::PixelFormat read_as = *picture_format_for(format, picture.format().bits);
    warn_if_rounded(console, path_, picture.format(), read_as, "a 16-bit format keeps them");
    // An integer type has the samples' own values, and never scaled ones.
    const bool is_widened = format.is_integer() && picture.format().bits < read_as.bits;
    if (holds_samples(format.type) && !is_widened) return picture.read(pixels, read_as);

    const io::PixelFormat stored{read_as.channels, picture.format().bits};
    std::vector<std::byte> samples(picture.size().bytes(stored));
    picture.read(samples, stored);
    if (!samples_to_channels(samples, stored.bits, format.type, pixels))
        throw io::FileError(path_, "it has samples that are too large for " + format.name());
}

void ImageArgument::load(Console& console) {
    if (std::holds_alternative<std::monostate>(source_)) return;
    for_argument(parameter_, [&] {
        const View<std::byte> view = image_.overwrite_bytes();
        const std::span<std::byte> pixels(view);
        if (auto* npy = std::get_if<io::NpyReader>(&source_))
            npy->read(lacks_alpha_ ? pixels.first(pixels.size() / 4 * 3) : pixels, layout().type);
        if (auto* csv = std::get_if<io::CsvTable>(&source_))
            std::ranges::copy(csv->data, pixels.begin());
        if (auto* picture = std::get_if<io::ImageReader>(&source_))
            load_picture(*picture, pixels, console);
        if (lacks_alpha_) add_alpha(pixels, image_.format());
    });
    source_ = std::monostate();
}

}  // namespace yoke::cli
