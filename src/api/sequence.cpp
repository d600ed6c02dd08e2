#include <yoke/sequence.hpp>

#include <algorithm>
#include <memory>

#include <yoke/error.hpp>

#include "flow/sequence/sequence_state.hpp"
#include "prepare/port.hpp"
#include "runtime/api_scope.hpp"
#include "support/internals.hpp"

namespace yoke {

using namespace detail;

namespace {

Argument counter_with_period(std::uint64_t period) {
    return Argument(std::make_shared<const Port>(
        Port{PortKind::round, {}, ElementType::of<std::uint64_t>(), period, {}, {}}));
}

}  // namespace

Argument round_counter() {
    return counter_with_period(0);
}

Argument round_counter(Count period) {
    if (period == 0) throw ArgumentError("a round counter's period cannot be 0; give 1 or more");
    return counter_with_period(period);
}

Sequence::Sequence() noexcept = default;
Sequence::Sequence(Sequence&& other) noexcept = default;
Sequence& Sequence::operator=(Sequence&& other) noexcept = default;
Sequence::~Sequence() = default;

Sequence::Sequence(const Sequence& other)
    : state_(other.state_ ? std::make_unique<SequenceState>(*other.state_) : nullptr) {}

Sequence& Sequence::operator=(const Sequence& other) {
    return *this = Sequence(other);
}

SequenceState& Sequence::state() {
    if (!state_) state_ = std::make_unique<SequenceState>();
    return *state_;
}

Sequence& Sequence::add_launch(const Kernel& kernel, const Range& range,
                               std::span<const Argument> arguments) {
    const ApiScope scope;
    state().add(kernel, range, arguments);
    return *this;
}

Sequence& Sequence::swap(const AnyArray& a, const AnyArray& b) {
    const ApiScope scope;
    state().add_swap(a, b);
    return *this;
}

Sequence& Sequence::set(std::string_view parameter, const Argument& value) {
    const ApiScope scope;
    state().set(std::nullopt, parameter, value);
    return *this;
}

Sequence& Sequence::set(Count launch, std::string_view parameter, const Argument& value) {
    const ApiScope scope;
    state().set(launch, parameter, value);
    return *this;
}

std::uint64_t Sequence::round() const {
    return state_ ? state_->round() : 0;
}

Sequence& Sequence::set_round(Count round) {
    state().set_round(round);
    return *this;
}

Sequence& Sequence::set_fold(bool enabled) {
    state().set_fold(enabled);
    return *this;
}

Event Sequence::run(Count rounds) const {
    const ApiScope scope;
    if (!state_ || !state_->core()) return {};
    return Internals::event(state_->core(), state_->run(rounds));
}

Sequence::Outcome Sequence::run_until(const std::function<bool()>& stop, Count every,
                                      Count most) const {
    if (!stop) throw ArgumentError("run_until() needs a condition to test");
    if (every == 0) {
        throw ArgumentError("run_until() cannot test its condition every 0 rounds; give 1 or more");
    }
    Outcome outcome;
    while (outcome.rounds < most && !outcome.stopped) {
        const std::uint64_t batch = std::min<std::uint64_t>(every, most - outcome.rounds);
        run(batch).wait();
        outcome.rounds += batch;
        outcome.stopped = stop();
    }
    return outcome;
}

}  // namespace yoke
