#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/job.hpp"
#include "memory/array_state.hpp"

namespace yoke::detail {

/// What a task did, with all that it takes to do it again. The task keeps it alive, so it is
/// forgotten once that has ended well. A batch has a new one whenever it makes a new kind of
/// access.
struct RedoRecord {
    /// Where some bytes that it needs lay when it was issued.
    struct InputLocation {
        Region region;
        TaskPtr writer;
        std::optional<std::size_t> device;  ///< Or else the host.
        std::weak_ptr<Allocation> buffer;
    };

    struct Use {
        ArrayPtr array;
        Region needed{};
        Region written{};
        /// What its task is on record as writing, but does not; see narrow_writes().
        Region unchanged{};
        /// None for what an earlier record of the same batch has located, or made.
        InlineVector<InputLocation, 2> locations{};
        Region filled{};
        Bytes pattern{};
    };

    struct LaunchPiece {
        JobPtr job;  ///< A LaunchJob.
        Piece ids{};
        InlineVector<std::uint32_t, 8> uses{};  ///< Where its arrays are among the record's.
    };

    /// It has neither pieces nor a way to be reissued, as it writes just what it reads.
    [[nodiscard]] bool is_a_move() const { return pieces.empty() && !reissue; }

    [[nodiscard]] bool has_failed() const {
        const TaskPtr own = task.lock();
        return own && own->failure;
    }

    InlineVector<Use, 3> uses;
    InlineVector<LaunchPiece, 1> pieces;  ///< In order.
    std::function<void(std::span<const ArrayPtr>, Tasks&)> reissue;

    std::weak_ptr<Task> task;
    std::size_t device = 0;  ///< That ran its pieces.
    bool is_first_of_task = true;
    std::uint64_t serial = 0;
    std::uint64_t position = 0;  ///< Of the first write that came after it.
    InlineVector<std::shared_ptr<RedoRecord>, 1> makers;  ///< Of what a move or a download carries.
};

using RedoRecordPtr = std::shared_ptr<RedoRecord>;

}  // namespace yoke::detail
