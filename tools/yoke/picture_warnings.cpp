#include "picture_warnings.hpp"

#include <fmt/core.h>

#include "io/file_format.hpp"

namespace yoke::cli {

void warn_if_rounded(Console& console, const std::filesystem::path& path, io::PixelFormat stored,
                     io::PixelFormat wanted, std::string_view advice) {
    if (stored.bits <= wanted.bits) return;
    console.warn(fmt::format("{}: its 16-bit samples are rounded to 8 bits{}{}", path.string(),
                             advice.empty() ? "" : "; ", advice));
}

void warn_if_transparent(Console& console, const std::filesystem::path& path,
                         std::span<const std::byte> pixels, io::PixelFormat format,
                         std::string_view advice) {
    if (!format.has_alpha() || io::format_of(path) != io::FileFormat::png) return;
    const std::size_t sample_bytes = format.bits / 8;
    for (std::size_t end = format.bytes(); end <= pixels.size(); end += format.bytes()) {
        if ((pixels[end - sample_bytes] | pixels[end - 1]) != std::byte{0}) return;
    }
    console.warn(
        fmt::format("{} is transparent, as its alpha is 0 everywhere; {}", path.string(), advice));
}

}  // namespace yoke::cli
