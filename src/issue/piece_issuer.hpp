#pragma once

#include "issue/buffer_binding.hpp"
#include "prepare/device_table.hpp"

namespace yoke::detail {

/// Turns pieces of launches into tasks. Every kernel command is made here, whether its launch was
/// planned or not, is being redone, or is being checked. The scheduler's lock must be held.
///
/// A piece that its device has no memory or no build for becomes a task that has failed, if
/// that may be redone. If not, the Error is thrown.
class PieceIssuer {
public:
    PieceIssuer(const DeviceTable& table, TransferManager& transfers, Evictor& evictor,
                const Log& log)
        : table_(&table), transfers_(&transfers), evictor_(&evictor), log_(&log) {}

    [[nodiscard]] const DeviceTable& table() const { return *table_; }
    [[nodiscard]] TransferManager& transfers() const { return *transfers_; }

    /// Readies the device for a piece: room for its data, and a build of the kernel that fits.
    [[nodiscard]] Wait reserve(const PieceRequest& request);
    /// Builds what the piece will most likely need, and touches no array.
    [[nodiscard]] Wait build_ahead(const PieceRequest& request);

    struct Issued {
        Wait wait{};  ///< If it is set, nothing has been run.
        std::size_t queue = 0;
    };
    /// Brings the piece its data, runs it, and sends back what the host is sure to want.
    [[nodiscard]] Issued issue(const PieceRequest& request);

    /// After a launch's last piece. The arrays are its own, and no private copies.
    void finish(Job& job, std::span<const ArrayPtr> arrays, const SplitAnalysis* split);

private:
    struct Executable {
        std::shared_ptr<const Build> build;
        const BuiltKernel* kernel = nullptr;
        bool is_rebased = false;
        bool has_image_windows = false;
    };

    [[nodiscard]] RunEncoder encoder_for(const PieceRequest& request, const Grid& grid) const;
    [[nodiscard]] Wait find_build(const PieceRequest& request, const RunEncoder& encoder,
                                  bool rebased, bool image_windows, Executable& found) const;
    [[nodiscard]] Wait bind(const PieceRequest& request, const RunEncoder& encoder,
                            BoundBuffers& bound, Executable& executable);
    void fail(const PieceRequest& request);
    void bring_inputs(const PieceRequest& request, const BoundBuffers& bound, std::size_t queue);
    void encode(const PieceRequest& request, const RunEncoder& encoder, const BoundBuffers& bound,
                const Executable& executable, const Tile& tile);
    void run(const PieceRequest& request, const Executable& executable, ArrayAccesses accesses,
             const Piece& ids, std::uint64_t items, std::size_t queue, TaskPtr& previous);
    void write_back(const PieceRequest& request, const BoundBuffers& bound);

    const DeviceTable* table_;
    TransferManager* transfers_;
    Evictor* evictor_;
    const Log* log_;
    Command command_ = Run{};  ///< The latest, whose storage serves the next.
};

}  // namespace yoke::detail
