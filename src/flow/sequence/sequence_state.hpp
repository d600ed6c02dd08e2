#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "flow/sequence/recording.hpp"

namespace yoke::detail {

class Cycle;
class Schedule;

/// What a Sequence holds: a recording, and what runs have worked out from it.
class SequenceState {
public:
    SequenceState() = default;
    SequenceState(const SequenceState& other)
        : recording_(other.recording_), fold_(other.fold_), round_(other.round()) {}
    SequenceState& operator=(const SequenceState&) = delete;

    // As Recording's.
    void add(const Kernel& kernel, const Range& range, std::span<const Argument> arguments);
    void add_swap(const AnyArray& a, const AnyArray& b);
    void set(std::optional<std::size_t> step, std::string_view parameter, const Argument& value);
    [[nodiscard]] const std::shared_ptr<Core>& core() const { return recording_.core(); }

    void set_fold(bool enabled);

    /// The number of the next round.
    [[nodiscard]] std::uint64_t round() const { return round_; }
    void set_round(std::uint64_t round) { round_ = round; }

    /// Queues the rounds. Something must be recorded. Threads may call it at once.
    [[nodiscard]] JobPtr run(std::uint64_t rounds) const;

private:
    struct Prepared {
        std::shared_ptr<const Cycle> cycle;
        std::shared_ptr<const Schedule> schedule;
    };

    /// Throws ArgumentError if a launch or a swap cannot be made now.
    [[nodiscard]] Prepared prepare(std::uint64_t round) const;
    /// Gives the number of the first. Throws ArgumentError if a counter has no room for them.
    [[nodiscard]] std::uint64_t claim_rounds(std::uint64_t rounds) const;

    Recording recording_;
    std::optional<bool> fold_;
    mutable std::atomic<std::uint64_t> round_ = 0;
    mutable std::mutex mutex_;
    mutable Prepared prepared_;  ///< Each part is null until a run needs it.
};

}  // namespace yoke::detail
