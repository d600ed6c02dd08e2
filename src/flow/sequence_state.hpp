#pragma once

#include <cstdint>
#include <optional>

#include "flow/recording.hpp"

namespace yoke::detail {

/// What a Sequence holds.
struct SequenceState {
    Recording recording;
    std::optional<bool> fold;

    /// Queues the rounds. Something must be recorded.
    [[nodiscard]] JobPtr run(std::uint64_t rounds) const;
};

}  // namespace yoke::detail
