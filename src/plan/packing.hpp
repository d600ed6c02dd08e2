#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "plan/image_shape.hpp"
#include "plan/region.hpp"

namespace yoke::detail {

/// Where the runs of a region lie in a *packed* buffer, which leaves out the gaps between them.
///
/// The buffer starts with table(), by which a kernel finds each byte: a count of blocks, and then
/// four words for each, in order. A block is evenly spaced rows, and its words are `first`, `at`,
/// `pitch` and `gap`. The array's byte `first + n` is at `at + n - n / pitch * gap`.
class Packing {
public:
    struct Rules {
        std::uint64_t alignment = 1;  ///< Addresses keep their remainders by this power of two.
        /// A kernel may take an address that is so far from the bytes that it uses there.
        std::uint64_t margin = 0;
    };

    /// The region is not empty.
    Packing(const Region& region, Rules rules);
    /// For an image object that has only this box. It has no table, as its kernel needs none.
    Packing(const ImageShape& image, const PixelBox& box);

    /// No less than size(), for the region or for one like it elsewhere in the array.
    [[nodiscard]] static std::uint64_t max_size(const Region& region, Rules rules);

    /// Of the buffer, in bytes.
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::span<const std::byte> table() const {
        return std::as_bytes(std::span(table_));
    }
    [[nodiscard]] const PixelBox& box() const { return box_; }
    /// Where a byte of the region is in the buffer.
    [[nodiscard]] std::uint64_t offset_of(std::uint64_t byte) const;

private:
    std::vector<std::uint64_t> table_;
    std::uint64_t size_ = 0;
    ImageShape image_;
    PixelBox box_{};
};

}  // namespace yoke::detail
