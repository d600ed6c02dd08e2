#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <yoke/argument.hpp>
#include <yoke/array.hpp>
#include <yoke/event.hpp>
#include <yoke/kernel.hpp>
#include <yoke/range.hpp>

namespace yoke {

namespace detail {
class SequenceState;
}

/// For a parameter that takes a number, in a launch of a Sequence: the number of the round. It is 0
/// in the first, and goes on from one run to the next.
[[nodiscard]] Argument round_counter();

/// That number modulo `period`, such as 2 for an odd-even rule.
[[nodiscard]] Argument round_counter(Count period);

/// Launches that are recorded once, and run in rounds.
///
///     yoke::Sequence step;
///     step.add(diffuse, yoke::Range(w, h), heat, next, w, h).swap(heat, next);
///     step.run(1000);
///     float corner = heat.read()[0];
///
/// A round gives what the same calls in a loop would, to the bit. Launches whose items keep to
/// their own elements are folded into one.
///
/// A sequence is a value: a copy is changed apart from its original. It holds handles to its
/// arrays, so a wrap lasts as long as it does. Threads may run one at once if none changes it. A
/// call that throws ArgumentError has not changed it, except to count the rounds that it queued.
class Sequence {
public:
    Sequence() noexcept;
    Sequence(const Sequence& other);
    Sequence(Sequence&& other) noexcept;
    Sequence& operator=(const Sequence& other);
    Sequence& operator=(Sequence&& other) noexcept;
    ~Sequence();

    /// Appends a launch, with arguments as for Kernel::operator(). Plain vectors cannot be kept:
    /// wrap them. Throws ArgumentError if the arguments do not fit.
    template <class... Arguments>
    Sequence& add(const Kernel& kernel, const Range& range, Arguments&&... arguments) {
        const std::array<Argument, sizeof...(Arguments)> list{
            Argument(std::forward<Arguments>(arguments))...};
        return add_launch(kernel, range, list);
    }

    /// As add(), for a list that is made at run time.
    Sequence& add_launch(const Kernel& kernel, const Range& range,
                         std::span<const Argument> arguments);

    /// Appends an exchange of the contents of two arrays of one type and size, for all that comes
    /// after: later launches, later rounds, and the caller.
    Sequence& swap(const AnyArray& a, const AnyArray& b);

    /// Changes a by-value argument for later runs, in every launch that has a parameter so named.
    Sequence& set(std::string_view parameter, const Argument& value);

    /// The same in one launch, counted from 0.
    Sequence& set(Count launch, std::string_view parameter, const Argument& value);

    /// The number of the next round. A run adds its rounds as it starts.
    [[nodiscard]] std::uint64_t round() const;
    Sequence& set_round(Count round);

    /// Overrides Options::fold for this sequence.
    Sequence& set_fold(bool enabled);

    /// Queues the rounds. As a loop of launches would, it waits while much is queued already; a new
    /// fold also waits to be built and timed. The event's report says what was folded, or why not.
    /// Throws ArgumentError, with nothing run, if a launch cannot run or a round_counter() would
    /// outgrow its parameter. A launch that only a later round's number spoils throws in that
    /// round.
    Event run(Count rounds = 1) const;

    struct Outcome {
        std::uint64_t rounds = 0;  ///< How many were run.
        bool stopped = false;      ///< Whether the condition came true.
    };

    /// Runs `every` rounds at a time until `stop` says so, or `most` have run. `stop` is called on
    /// this thread once each batch has ended, and may launch kernels, read arrays and call set().
    Outcome run_until(const std::function<bool()>& stop, Count every, Count most) const;

private:
    detail::SequenceState& state();

    std::unique_ptr<detail::SequenceState> state_;  ///< Null until the first change.
};

}  // namespace yoke
