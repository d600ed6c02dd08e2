#include "flow/sequence/sequence_state.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include <yoke/error.hpp>

#include "flow/sequence/schedule.hpp"
#include "runtime/arrays.hpp"

namespace yoke::detail {
namespace {

void refuse_live_views(Core& core, const BoundLaunch& step) {
    const auto operation =
        core.launcher.make_operation(core.launcher.prepare(step, Scrutiny::usual));
    core.scheduler.run([&] { return operation->refuse_conflicts(); });
}

/// One run of a sequence.
class Runner {
public:
    /// `number` is that of the first round, and is kept at that of the first not yet queued in
    /// full.
    Runner(const Recording& recording, const Cycle& cycle, const Schedule& schedule,
           std::uint64_t& number)
        : recording_(recording),
          cycle_(cycle),
          schedule_(schedule),
          jobs_(*recording.core()),
          number_(number) {
        jobs_.explain(schedule.unfolded_reason());
    }

    JobPtr queue(std::uint64_t rounds) && {
        for (rounds -= fold_cycles(rounds); rounds > 0; --rounds) {
            queue_round();
            ++number_;
            if (++round_ < cycle_.rounds()) continue;
            if (!cycle_.closes()) settle(cycle_.swaps_after(round_));
            round_ = 0;
        }
        if (round_ > 0) settle(cycle_.swaps_after(round_));
        return std::move(jobs_).close(schedule_.account());
    }

private:
    /// Gives the rounds that it has queued.
    std::uint64_t fold_cycles(std::uint64_t rounds) {
        Fold* const fold = schedule_.repeat();
        if (fold == nullptr) return 0;
        const std::uint64_t cycles = rounds / cycle_.rounds();
        std::uint64_t done = 0;
        const auto steps_of = [this](std::uint64_t pass) {
            return recording_.numbered(cycle_.steps(), number_ + pass * cycle_.rounds(), scratch_);
        };
        while (cycles - done > 1) {
            const std::uint64_t passes = fold->launch(steps_of, cycles - done, jobs_);
            if (passes == 0) break;
            done += passes;
            number_ += passes * cycle_.rounds();
        }
        return done * cycle_.rounds();
    }

    void queue_round() {
        const std::span<const BoundLaunch> steps =
            recording_.numbered(cycle_.round(round_), number_, scratch_);
        for (const Schedule::StepRange& range : schedule_.ranges()) {
            const std::span<const BoundLaunch> own = steps.subspan(range.first, range.count);
            if (range.fold &&
                range.fold->launch([own](std::uint64_t) { return own; }, 1, jobs_) > 0)
                continue;
            jobs_.explain("too few rounds were left");
            for (std::size_t s = range.first; s < range.first + range.count; ++s)
                queue_step(steps, s);
        }
    }

    /// A check, a round's number or another thread's view can still refuse it. The arrays are then
    /// left as a loop would leave them.
    void queue_step(std::span<const BoundLaunch> steps, std::size_t index) {
        try {
            jobs_.launch(steps[index]);
        } catch (const Error&) {
            settle(cycle_.swaps_after(round_).then(recording_.swaps_before(index)));
            throw;
        }
    }

    void settle(const PendingSwaps& swaps) {
        for (const JobPtr& copy : swaps.settle()) jobs_.absorb(copy);
    }

    const Recording& recording_;
    const Cycle& cycle_;
    const Schedule& schedule_;
    RunJobs jobs_;
    std::size_t round_ = 0;  ///< Of the cycle.
    std::uint64_t& number_;
    std::vector<BoundLaunch> scratch_;
};

}  // namespace

void SequenceState::add(const Kernel& kernel, const Range& range,
                        std::span<const Argument> arguments) {
    recording_.add(kernel, range, arguments);
    prepared_ = {};
}

void SequenceState::add_swap(const AnyArray& a, const AnyArray& b) {
    recording_.add_swap(a, b);
    prepared_ = {};
}

void SequenceState::set(std::optional<std::size_t> step, std::string_view parameter,
                        const Argument& value) {
    if (recording_.set(step, parameter, value)) prepared_.schedule = nullptr;
    prepared_.cycle = nullptr;
}

void SequenceState::set_fold(bool enabled) {
    fold_ = enabled;
    prepared_.schedule = nullptr;
}

SequenceState::Prepared SequenceState::prepare(std::uint64_t round) const {
    Core& core = *recording_.core();
    const std::lock_guard own(mutex_);
    if (!prepared_.cycle) prepared_.cycle = std::make_shared<Cycle>(recording_);

    bool has_views = false;
    core.scheduler.run([&]() -> Wait {
        recording_.require_possible_swaps();
        if (prepared_.schedule && prepared_.schedule->is_current()) {
            has_views = prepared_.schedule->has_views();
            return {};
        }
        return [&] {
            prepared_.schedule = std::make_shared<Schedule>(recording_, *prepared_.cycle, round,
                                                            fold_.value_or(core.fold));
        };
    });
    if (has_views) {
        std::vector<BoundLaunch> scratch;
        for (const BoundLaunch& step : recording_.numbered(recording_.steps(), round, scratch))
            refuse_live_views(core, step);
    }
    return prepared_;
}

std::uint64_t SequenceState::claim_rounds(std::uint64_t rounds) const {
    const std::lock_guard own(mutex_);
    if (rounds > std::numeric_limits<std::uint64_t>::max() - round_)
        throw ArgumentError("a sequence cannot count past round 2^64; call set_round()");
    if (rounds > 0) recording_.require_room(round_ + rounds - 1);
    return round_.fetch_add(rounds);
}

JobPtr SequenceState::run(std::uint64_t rounds) const {
    std::uint64_t next = claim_rounds(rounds);
    std::uint64_t end = next + rounds;
    try {
        const auto [cycle, schedule] = prepare(next);
        return Runner(recording_, *cycle, *schedule, next).queue(rounds);
    } catch (const Error&) {
        // The numbers that were not used are given back, unless another thread has taken later
        // ones.
        round_.compare_exchange_strong(end, next);
        throw;
    }
}

}  // namespace yoke::detail
