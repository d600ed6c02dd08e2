#include <yoke/fl/image.hpp>

#include <fmt/core.h>

#include <set>
#include <span>

#include "fl/assets/assets.hpp"
#include "io/file_error.hpp"
#include "io/image.hpp"

namespace yoke::fl {

void detail::require_usable(Size size) {
    if (size.width == 0 || size.height == 0) {
        throw ArgumentError(fmt::format("a size of {}x{} is empty: both sides must be at least 1",
                                        size.width, size.height));
    }
    if (size.width > Size::most_side || size.height > Size::most_side ||
        std::uint64_t{size.width} * size.height > Size::most_pixels) {
        throw ArgumentError(
            fmt::format("a size of {}x{} is past the limit of {} pixels a side and {} in all",
                        size.width, size.height, Size::most_side, Size::most_pixels));
    }
}

std::vector<Diagnostic> detail::check_image_depths(const Program& program) {
    std::vector<Diagnostic> warnings;
    std::set<const Program*> seen;
    for (std::vector<const Program*> open{&program}; !open.empty();) {
        const std::vector<Define>& defines = open.back()->defines;
        open.pop_back();
        for (const Define& define : defines) {
            if (define.script && seen.insert(define.script.get()).second)
                open.push_back(define.script.get());
            if (define.source != Define::Source::image && define.source != Define::Source::wave)
                continue;
            try {
                if (io::ImageReader(define.path).format().bits == 8) continue;
                warnings.push_back(
                    {define.place, "this image's 16-bit samples are rounded to 8 bits", true});
            } catch (const io::FileError&) {
                // It is reported when it is loaded.
            }
        }
    }
    return warnings;
}

Image Image::load(const std::filesystem::path& path) {
    io::ImageReader reader(path, {Size::most_side, Size::most_pixels});
    const auto [width, height] = reader.size();
    Image image{{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)}, {}};
    image.rgba.resize(image.size.bytes());
    reader.read(std::as_writable_bytes(std::span(image.rgba)));
    return image;
}

void Image::save(const std::filesystem::path& path) const {
    io::OutputFile file(path);
    io::write_image(file, {size.width, size.height}, std::as_bytes(std::span(rgba)));
    file.commit();
}

}  // namespace yoke::fl
