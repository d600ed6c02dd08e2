#include "plan/packing.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t words_per_block = 4;
constexpr std::uint64_t bytes_per_block = words_per_block * sizeof(std::uint64_t);
/// The pitch of a block of one row.
constexpr std::uint64_t no_pitch = std::uint64_t{1} << 62;

/// The least that is `at` or more, and has the same remainder as `model`.
std::uint64_t aligned_like(std::uint64_t at, std::uint64_t model, std::uint64_t alignment) {
    return at + (model - at) % alignment;
}

/// Its runs have their margins, and no gap is left that is too small to be worth a row.
Region padded(const Region& region, Packing::Rules rules) {
    Region rows;
    for (Interval run : region.runs()) {
        run = {run.begin - std::min(run.begin, rules.margin), run.end + rules.margin};
        if (!rows.empty() && run.begin <= rows.hull().end + rules.alignment)
            run.begin = std::min(run.begin, rows.hull().end);
        rows.append(run);
    }
    return rows;
}

}  // namespace

Packing::Packing(const Region& region, Rules rules) {
    const auto blocks = padded(region, rules).boxes();
    table_.push_back(blocks.size());
    size_ = sizeof(std::uint64_t) + blocks.size() * bytes_per_block;
    for (const Box& block : blocks) {
        const std::uint64_t at = aligned_like(size_, block.begin, rules.alignment);
        const std::uint64_t pitch = block.rows > 1 ? block.pitch : no_pitch;
        const std::uint64_t packed_pitch = aligned_like(block.width, pitch, rules.alignment);
        table_.insert(table_.end(), {block.begin, at, pitch, pitch - packed_pitch});
        size_ = at + (block.rows - 1) * packed_pitch + block.width;
    }
}

Packing::Packing(const ImageShape& image, const PixelBox& box)
    : size_(image.cropped(box).bytes()), image_(image), box_(box) {}

std::uint64_t Packing::max_size(const Region& region, Rules rules) {
    // A row that the array's end cuts short is a block of its own.
    const Region rows = padded(region, rules);
    return rows.size() + rules.margin + rows.runs().size() * rules.alignment +
           (rows.boxes().size() + 3) * bytes_per_block;
}

std::uint64_t Packing::offset_of(std::uint64_t byte) const {
    if (table_.empty()) {
        const PixelBox pixel = image_.pixel_at(byte);
        std::uint64_t index = 0;
        for (std::size_t axis = 3; axis-- > 0;)
            index = index * box_[axis].size() + pixel[axis].begin - box_[axis].begin;
        return index * image_.pixel_bytes + byte % image_.pixel_bytes;
    }
    const std::uint64_t* block = &table_[1];
    for (std::uint64_t count = table_[0]; count > 1; count -= count / 2) {
        const std::uint64_t* const middle = block + count / 2 * words_per_block;
        if (middle[0] <= byte) block = middle;
    }
    const std::uint64_t n = byte - block[0];
    return block[1] + n - n / block[2] * block[3];
}

}  // namespace yoke::detail
