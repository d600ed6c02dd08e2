#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "recovery/redo.hpp"

namespace yoke::detail {

/// The launches that rejoin a train one after another, which are one deed between them: a deed
/// each would cost more than they do. They touch only what earlier launches of the train did, so
/// those launches' deeds know where their inputs lay. The runtime's mutex must be held.
class Manifest {
public:
    /// A launch, but for its values.
    struct Rider {
        const std::shared_ptr<const Launch>& pattern;  ///< Its routine's.
        const std::shared_ptr<KernelState>& kernel;
        const JobPtr& job;
    };

    /// Enters a launch that has just joined the train. The journal must be on. It seldom allocates.
    static void enter(Core& core, const TaskPtr& train, const Rider& rider, const Launch& launch);

private:
    /// All the launches of one routine on the same arrays.
    struct Seat {
        LaunchPiece work;
        std::vector<std::size_t> uses{};  ///< Where its arrays are among the deed's.
    };

    static void open(Core& core, const TaskPtr& train);
    [[nodiscard]] bool fits(const Seat& seat, const Rider& rider, const Launch& launch) const;
    void add_seat(Core& core, const TaskPtr& train, const Rider& rider, const Launch& launch);
    bool redo(Core& core, Retry& retry) const;

    RedoRecord* deed_ = nullptr;  ///< Which owns this.
    std::vector<Seat> seats_;
    std::vector<std::uint32_t> order_;  ///< Each launch's seat.
    std::vector<std::byte> values_;     ///< Each launch's values, end to end.
};

}  // namespace yoke::detail
