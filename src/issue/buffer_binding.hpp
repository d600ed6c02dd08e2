#pragma once

#include "issue/piece_request.hpp"
#include "memory/evictor.hpp"

namespace yoke::detail {

/// Where a device has a launch's arrays, for one piece. Another launch may evict the buffers once
/// the scheduler's lock is released, so they must not be kept across that.
struct BoundBuffers {
    BoundBuffers() = default;
    BoundBuffers(const BoundBuffers&) = delete;
    BoundBuffers& operator=(const BoundBuffers&) = delete;
    /// No array keeps a packed buffer, which other work would take for a plain one.
    ~BoundBuffers();

    std::size_t device = 0;
    /// By use. One that the piece does not touch has no buffer.
    InlineVector<ArrayAccess, 8> accesses;
    /// By use, or empty if there are none: the buffers that were made for this piece alone.
    std::vector<AllocationPtr> transients;

    /// Whether some pointer's buffer does not start where the pointer does.
    [[nodiscard]] bool needs_rebasing(const LaunchArguments& launch,
                                      const DriverTraits& driver) const;
    /// What a pointer to a part of an array is given, if the kernel is not to move it itself.
    [[nodiscard]] std::optional<SubBuffer> sub_buffer(const LaunchArguments& launch,
                                                      std::size_t parameter,
                                                      const DriverTraits& driver) const;
    /// Whether some image's buffer has only a part of it.
    [[nodiscard]] bool has_image_windows(const LaunchArguments& launch) const;
    /// For a use that is an image argument.
    [[nodiscard]] PixelBox pixels_held(std::size_t use) const;
};

/// Finds or makes a piece's buffers, or gives what to wait for first. Throws Error if the device
/// has no memory for them.
[[nodiscard]] Wait bind_buffers(TransferManager& transfers, Evictor& evictor,
                                const PieceRequest& request, BoundBuffers& bound);

/// Sends a streamed piece's results to the host, and gives its buffers up.
void evict_piece(Evictor& evictor, const PieceRequest& request, const BoundBuffers& bound);

}  // namespace yoke::detail
