// NVIDIA does not document its tiles or its coordinates' precision. These were measured on an H200.

#include "device/image_support.hpp"

#include <bit>

namespace yoke::detail {
namespace {

constexpr std::uint64_t tile_row_bytes = 64;
constexpr std::uint64_t min_tile_rows = 8;
constexpr std::uint64_t max_tile_rows = 128;
constexpr std::uint64_t max_tile_slices = 16;
/// An object of more than half a page takes whole pages.
constexpr std::uint64_t page_bytes = std::uint64_t{2} << 20;

std::uint64_t in_whole_tiles(std::uint64_t size, std::uint64_t min_tile, std::uint64_t max_tile) {
    const std::uint64_t tile = std::clamp(std::bit_ceil(size), min_tile, max_tile);
    return divide_up(size, tile) * tile;
}

}  // namespace

std::uint64_t ImageSupport::memory_for(const ImageShape& image) const {
    if (!pads_to_tiles || image.kind == ImageKind::image1d_buffer) return image.bytes();
    const bool has_rows = image.kind != ImageKind::image1d_array;
    const std::uint64_t rows = has_rows ? image.extent[1] : 1;
    const std::uint64_t slices = image.extent[has_rows ? 2 : 1];
    const bool is_volume = image.kind == ImageKind::image3d;
    const std::uint64_t bytes =
        in_whole_tiles(image.pitch(1), tile_row_bytes, tile_row_bytes) *
        in_whole_tiles(rows, min_tile_rows,
                       is_volume && slices > 1 ? min_tile_rows : max_tile_rows) *
        in_whole_tiles(slices, 1, is_volume ? max_tile_slices : 1);
    return bytes > page_bytes / 2 ? in_whole_tiles(bytes, page_bytes, page_bytes) : bytes;
}

int ImageSupport::coordinate_bits(const ImageShape& image) const {
    const std::uint32_t side = std::ranges::max(image.extent);
    // No such device holds a larger image whole, so there is no rounding to match.
    if (!truncates_coordinates || side > 32768) return 0;
    if (side > 16384 && image.kind != ImageKind::image2d) return 23;
    return side > 8192 || image.extent[2] >= 2304 ? 22 : 21;
}

}  // namespace yoke::detail
