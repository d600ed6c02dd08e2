#pragma once

#include <algorithm>
#include <cstdint>

#include "plan/region.hpp"

namespace yoke::detail::cluster {

/// The messages that a box travels in. The cut depends on its width and rows alone, so both ends
/// agree whatever their pitches. No message nears MPI's limit of 2 GiB, and a rank needs no buffer
/// larger than one.
class MessageChunks {
public:
    static constexpr std::uint64_t max_bytes = std::uint64_t{4} << 20;

    /// A box of fewer bytes is small. It goes at once, in messages that MPI libraries send eagerly.
    /// A longer one would wait for the receiver's answer, and then again for the sender's next
    /// poll.
    static constexpr std::uint64_t min_large_bytes = std::uint64_t{64} << 10;
    /// With its header, it fits the 4 KiB of Open MPI's shared memory transport.
    static constexpr std::uint64_t max_eager_bytes = 4000;

    [[nodiscard]] static bool is_small(const Box& box) { return box.size() < min_large_bytes; }

    /// The box is not empty.
    explicit MessageChunks(const Box& box)
        : MessageChunks(box, is_small(box) ? max_eager_bytes : max_bytes) {}

    /// One chunk of a large box, packed.
    [[nodiscard]] static MessageChunks single(std::uint64_t bytes) {
        return {{0, bytes}, max_bytes};
    }

    [[nodiscard]] const Box& box() const { return box_; }
    /// How many chunks to have in flight.
    [[nodiscard]] std::uint64_t window() const { return std::min(size(), 2 * max_bytes / limit_); }
    [[nodiscard]] std::uint64_t size() const { return across_ * divide_up(box_.rows, rows_); }

    [[nodiscard]] Box operator[](std::uint64_t index) const {
        const std::uint64_t row = index / across_ * rows_;
        const std::uint64_t column = index % across_ * limit_;
        return {box_.begin + row * box_.pitch + column, std::min(limit_, box_.width - column),
                std::min(rows_, box_.rows - row), box_.pitch};
    }

private:
    MessageChunks(const Box& box, std::uint64_t limit)
        : box_(box),
          limit_(limit),
          across_(divide_up(box.width, limit)),
          rows_(std::max<std::uint64_t>(1, limit / box.width)) {}

    Box box_;
    std::uint64_t limit_;   ///< Bytes to a chunk.
    std::uint64_t across_;  ///< Chunks to a row.
    std::uint64_t rows_;    ///< Rows to a chunk.
};

}  // namespace yoke::detail::cluster
