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

    /// The box is not empty.
    explicit MessageChunks(const Box& box)
        : box_(box),
          across_(divide_up(box.width, max_bytes)),
          rows_(std::max<std::uint64_t>(1, max_bytes / box.width)) {}

    [[nodiscard]] std::uint64_t size() const { return across_ * divide_up(box_.rows, rows_); }

    [[nodiscard]] Box operator[](std::uint64_t index) const {
        const std::uint64_t row = index / across_ * rows_;
        const std::uint64_t column = index % across_ * max_bytes;
        return {box_.begin + row * box_.pitch + column, std::min(max_bytes, box_.width - column),
                std::min(rows_, box_.rows - row), box_.pitch};
    }

private:
    Box box_;
    std::uint64_t across_;  ///< Chunks to a row.
    std::uint64_t rows_;    ///< Rows to a chunk.
};

}  // namespace yoke::detail::cluster
