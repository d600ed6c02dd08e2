#include "saves.hpp"

#include <fmt/core.h>

#include "image_channels.hpp"
#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "picture_warnings.hpp"

namespace yoke::cli {
namespace {

/// The size of so many bytes in a format: the range's, else that of the other arrays' pictures.
std::optional<Picture> picture_in(io::PixelFormat format, const ArrayArgument& source,
                                  const Range& range, const Arrays& arrays) {
    const std::uint64_t bytes = source.layout().bytes();
    const Picture of_range{{range.sizes()[0], range.sizes()[1]}, format};
    if (range.dimensions() == 2 && of_range.bytes() == bytes) return of_range;

    std::optional<Picture> found;
    for (const auto& [name, input] : arrays) {
        const std::optional<Picture> other = input.picture();
        if (&input == &source || !other || other->size.bytes(format) != bytes) continue;
        if (found && found->size != other->size) return std::nullopt;
        found = {other->size, format};
    }
    return found;
}

std::optional<Picture> infer_picture(const ArrayArgument& source, unsigned bits, const Range& range,
                                     const Arrays& arrays) {
    const auto with = [&](unsigned channels) {
        return picture_in({channels, bits}, source, range, arrays);
    };
    if (const std::optional<Picture> own = source.picture()) {
        // Shape (N, 4) may be a list of RGBA pixels.
        const bool may_be_list = own->format.channels == 1 && own->size.width == 4;
        return may_be_list ? with(4).value_or(*own) : own;
    }
    const std::size_t width = source.array().element_type().width;
    if (width > 1) return with(width == 2 && with(2) ? 2 : 4);

    // An input with as many samples says how many channels there are.
    const std::uint64_t samples = source.layout().bytes() / (bits / 8);
    for (const auto& [name, input] : arrays) {
        const std::optional<Picture> other = input.picture();
        if (other && other->size.pixels() * other->format.channels == samples) {
            return with(other->format.channels);
        }
    }
    for (const unsigned channels : {4U, 3U, 1U}) {
        if (const std::optional<Picture> picture = with(channels)) return picture;
    }
    return std::nullopt;
}

Picture picture_to_save(const std::string& name, const std::filesystem::path& path,
                        const Range& range, const Arrays& arrays) {
    const ArrayArgument& source = arrays.at(name);
    const std::optional<unsigned> bits = source.sample_bits();
    if (!bits) {
        throw io::FileError(path, fmt::format("an image needs uchar or ushort samples, but '{}' "
                                              "holds {}: save it as .npy",
                                              name, source.array().element_type().name()));
    }
    const std::optional<Picture> picture = infer_picture(source, *bits, range, arrays);
    if (!picture) {
        throw io::FileError(
            path, fmt::format("the image's size is unknown: '{}' holds {} bytes, which match "
                              "neither a --global WIDTH,HEIGHT nor one input image; give it a "
                              "shape, as zeros:HEIGHTxWIDTH does",
                              name, source.layout().bytes()));
    }
    io::check_image_output(path, picture->size, picture->format);
    return *picture;
}

Picture picture_to_save(const std::string& name, const std::filesystem::path& path,
                        const Image& image) {
    const ImageFormat format = image.format();
    const std::optional<io::PixelFormat> samples = picture_format_for(format, 8);
    if (!samples || (format.is_integer() && !holds_samples(format.type))) {
        throw io::FileError(
            path, fmt::format("a picture cannot hold '{}', which is {}: save it as .npy", name,
                              format.name()));
    }
    const auto [width, height, depth] = image.image_size().extent();
    if (depth > 1) {
        throw io::FileError(
            path,
            fmt::format("a picture has one slice, and '{}' has {}: save it as .npy", name, depth));
    }
    const Picture picture{{width, height}, *samples};
    io::check_image_output(path, picture.size, picture.format);
    return picture;
}

}  // namespace

void Save::write(io::OutputFile& file, Console& console) const {
    const View<const std::byte> view = array.read_bytes();
    if (!picture) return io::write_npy(file, layout, view);
    const bool has_floats = layout.type.kind == io::NpyType::Kind::floating;
    const std::vector<std::byte> rounded =
        has_floats ? floats_to_samples(view, layout.type) : std::vector<std::byte>();
    const auto data =
        has_floats ? std::span<const std::byte>(rounded) : std::span<const std::byte>(view);
    io::write_image(file, picture->size, data, picture->format);
    warn_if_transparent(console, path, data, picture->format,
                        "have the kernel set each pixel's last channel");
}

std::vector<Save> plan_saves(const RunRequest& request, const LaunchArguments& arguments) {
    std::vector<Save> saves;
    for (const auto& [name, argument] : request.arguments) {
        for (const std::filesystem::path& path : argument.saves) {
            const bool is_picture = io::is_image_name(path);
            if (const auto found = arguments.images.find(name); found != arguments.images.end()) {
                const Image& image = found->second.image();
                saves.push_back({path, image, found->second.layout()});
                if (is_picture) saves.back().picture = picture_to_save(name, path, image);
                continue;
            }
            const ArrayArgument& source = arguments.arrays.at(name);
            saves.push_back({path, source.array(), source.layout()});
            if (is_picture)
                saves.back().picture = picture_to_save(name, path, request.range, arguments.arrays);
        }
    }
    return saves;
}

}  // namespace yoke::cli
