#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "device/backend.hpp"
#include "plan/large_offsets.hpp"
#include "program/variant.hpp"

namespace yoke::detail {

/// What a kernel asks about its range, and the ways in which it can be told.
struct RangeUse {
    bool size = false;    ///< See KernelFeatures::global_size.
    bool offset = false;  ///< See KernelFeatures::global_offset.
    bool takes_arguments = false;
    bool takes_spare_dimensions = false;
};

/// Turns the pieces of one launch into one device's kernel commands, and names the variant of the
/// kernel that runs them. It refers to the traits and the grid. Only tiles() and encode() allocate.
class RunEncoder {
public:
    /// `is_one_piece` says that the device runs all of the grid, and in one piece.
    RunEncoder(RangeUse kernel, const DriverTraits& device, const Grid& grid, bool is_one_piece);

    /// Whether the launch is one command, which is the grid itself with the kernel's own arguments.
    [[nodiscard]] bool is_unchanged() const;

    /// Whether the variant holds the range's size or offset, so that another range takes a build.
    [[nodiscard]] bool compiles_range_in() const;

    [[nodiscard]] Variant variant(bool rebased, std::uint64_t packed = 0,
                                  bool image_windows = false) const {
        Variant result = variant_;
        result.image_windows = image_windows;
        result.rebased = rebased;
        result.packed = packed;
        return result;
    }

    /// The commands that a piece is run in, by their true ids.
    [[nodiscard]] std::vector<Tile> tiles(const Piece& piece) const;

    /// The command for one of those, given the kernel's own arguments. For a rebased variant,
    /// `first_bytes` has, for each array argument, the byte at which its buffer starts.
    [[nodiscard]] Run encode(KernelId kernel, const Tile& tile,
                             std::vector<KernelArgument> arguments,
                             std::span<const std::int64_t> first_bytes = {}) const;

private:
    void choose_range_source(RangeUse kernel);
    [[nodiscard]] bool try_spare_dimensions();
    /// One of Variant::spare_values().
    [[nodiscard]] std::uint64_t spare_value(std::size_t index) const;

    const DriverTraits* device_;
    const Grid* grid_;
    bool is_one_piece_;
    std::optional<LargeOffsets> windows_;
    Variant variant_;
};

}  // namespace yoke::detail
