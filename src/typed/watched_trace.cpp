#include "typed/watched_trace.hpp"

#include <optional>

#include <yoke/error.hpp>

#include "typed/attribution.hpp"

namespace yoke::detail {
namespace {

/// Until a lambda has been accepted, from its captures and again from the globals.
constexpr SearchLimits first_reach{
    .max_bytes = std::size_t{16} << 20, .max_pointers = 4, .near_bytes = 4096, .far_bytes = 1024};
constexpr SearchLimits reach_from_globals{
    .max_bytes = std::size_t{8} << 20, .max_pointers = 2, .near_bytes = 128, .far_bytes = 64};
/// For later calls, which must stay cheap. They are watched from their first branch on.
constexpr SearchLimits later_reach{
    .max_bytes = 8192, .max_pointers = 2, .near_bytes = 128, .far_bytes = 64};

/// A change may be undone by later code, so each branch is followed by a look, up to this many
/// times the reach in all.
constexpr std::size_t max_looks_at_reach = 4;
/// Each costs a fork. After so many, another thread is plainly at work beside the captures.
constexpr int max_false_alarms = 4;
/// The lambda's own frames are this near to the trace's.
constexpr Word lambda_stack_bytes = Word{1} << 20;

class CaptureWatch final : public ConditionObserver {
public:
    CaptureWatch(const TracedCall& call, const Recorder& recorder, Word frame)
        : call_(call), recorder_(recorder), frame_(frame) {}

    void start(bool is_thorough) {
        choose_memory(is_thorough);
        watch_->start();
    }

    void enter() override {
        if (!watch_) start(/*is_thorough=*/false);
    }
    void leave() override {
        if (!watch_ || watch_->bytes() > bytes_to_look_at_) return;
        bytes_to_look_at_ -= watch_->bytes();
        watch_->look();
    }

    [[nodiscard]] HostEffect finish() {
        if (!watch_) return HostEffect::none;
        watch_->look();
        watch_->forget_dead_memory();
        if (watch_->changes().empty()) return HostEffect::none;
        const HostEffect effect = attribute_changes(call_, watch_->changes());
        if (effect == HostEffect::none) ++call_.identity->false_alarms;
        return effect;
    }

private:
    void choose_memory(bool is_thorough) {
        const MemoryRange closure = MemoryRange::of(call_.closure);
        std::vector<MemoryRange> ranges = reachable_memory({&closure, 1}, later_reach);
        if (is_thorough) {
            const std::vector<MemoryRange> mappings = anonymous_mappings();
            const auto add = [&](std::span<const MemoryRange> roots, const SearchLimits& reach) {
                const std::vector<MemoryRange> more = reachable_memory(roots, reach, mappings);
                ranges.insert(ranges.end(), more.begin(), more.end());
            };
            add({&closure, 1}, first_reach);
            add(global_variables(reinterpret_cast<const void*>(call_.idle)), reach_from_globals);
        }
        bytes_to_look_at_ =
            max_looks_at_reach * (is_thorough ? first_reach : later_reach).max_bytes;
        std::vector<MemoryRange> ignored{{frame_ - lambda_stack_bytes, frame_},
                                         MemoryRange::of(std::as_bytes(std::span(this, 1))),
                                         MemoryRange::of(std::as_bytes(std::span(&recorder_, 1))),
                                         MemoryRange::of(Recorder::thread_state())};
        watch_.emplace(std::move(ranges), std::move(ignored));
    }

    const TracedCall& call_;
    const Recorder& recorder_;
    const Word frame_;
    std::optional<MemoryWatch> watch_;
    std::size_t bytes_to_look_at_ = 0;
};

}  // namespace

[[gnu::noinline]] void trace_and_watch(const TracedCall& call, Recorder& recorder) {
    LambdaHistory& history = *call.identity;
    // One that was refused has left its flags set, and would pass until they are cleared.
    const bool needs_full_check = !history.accepted || history.refused;
    if (!needs_full_check && (call.closure.empty() || history.false_alarms >= max_false_alarms))
        return recorder.run(call);

    CaptureWatch watch(call, recorder, reinterpret_cast<Word>(__builtin_frame_address(0)));
    if (needs_full_check) watch.start(/*is_thorough=*/true);
    recorder.run(call, &watch);
    const HostEffect effect = watch.finish();
    if (effect == HostEffect::none) {
        if (needs_full_check) history.accepted = true;
        return;
    }
    history.refused = true;
    if (effect == HostEffect::conditional) refuse_conditional_change();
    throw ArgumentError(
        effect == HostEffect::cumulative
            ? "the lambda changes a value that it captures, or a global, but the host does not "
              "call it once for each item; get the value from transform_reduce"
            : "a plain variable that the lambda can reach changed while it was traced, and a "
              "second trace in a child process failed; a lambda may only read such variables");
}

}  // namespace yoke::detail
