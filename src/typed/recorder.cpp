#include "typed/recorder.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// It has no destructor, so a lambda can be traced even while its thread ends.
struct TracingThread {
    Recorder* recorder = nullptr;
    std::uint32_t last_number = 0;
};
thread_local TracingThread tracing_thread;

// Frames hold the sanitizer's red zones, so these two read them unchecked.

[[gnu::no_sanitize("address")]] void copy_frames(const volatile std::uintptr_t* frames,
                                                 std::span<std::uintptr_t> copy) {
    for (std::uintptr_t& word : copy) word = *frames++;
}

[[gnu::no_sanitize("address")]] bool frames_equal(const volatile std::uintptr_t* frames,
                                                  std::span<const std::uintptr_t> copy) {
    std::uintptr_t differences = 0;
    for (const std::uintptr_t word : copy) differences |= word ^ *frames++;
    return differences == 0;
}

const char* logical_name(Action op) {
    return op == Action::and_ ? "&&" : "||";
}

/// Call it while an exception from a body is handled.
std::exception_ptr refusal_for_exception() {
    std::string what = "an exception";
    try {
        throw;
    } catch (const Error&) {
        return std::current_exception();
    } catch (const std::exception& error) {
        what = fmt::format("\"{}\"", error.what());
    } catch (...) {
        // It has no text.
    }
    return std::make_exception_ptr(ArgumentError(
        fmt::format("the body of yoke::if_, yoke::while_ or yoke::for_ threw {}, but the host runs "
                    "it whatever the items hold; test them with transform_reduce",
                    what)));
}

}  // namespace

void refuse_conditional_change() {
    throw ArgumentError(
        "a plain variable is changed within yoke::if_, yoke::while_ or yoke::for_, or on the right "
        "of && or ||, which the host runs once for all items; declare it in the lambda as a "
        "yoke::Traced<T>, or get it from transform_reduce");
}

std::uint32_t Recorder::new_number() {
    static std::atomic<std::uint32_t> threads = 0;
    std::uint32_t& last = tracing_thread.last_number;
    if (last == 0) last = 0x9E3779B9U * ++threads;
    return last = std::max(1U, last + 1);
}

std::span<const std::byte> Recorder::thread_state() {
    return std::as_bytes(std::span(&tracing_thread, 1));
}

Recorder& Recorder::active() {
    if (tracing_thread.recorder == nullptr)
        throw ArgumentError("a traced value can be used only within a lambda of for_each");
    return *tracing_thread.recorder;
}

Recorder::Recorder(std::span<const BodyCalls> bodies, std::uint32_t number)
    : bodies_(bodies), number_(number) {
    tape_.records.reserve(256);
    tape_.constants.reserve(64);
    tape_.records.emplace_back();
}

[[gnu::noinline]] void Recorder::run(const TracedCall& call, ConditionObserver* observer) {
    if (tracing_thread.recorder != nullptr)
        throw ArgumentError("a traced lambda cannot call for_each itself; use yoke::for_");
    const auto deactivate = [](TracingThread* thread) { thread->recorder = nullptr; };
    const std::unique_ptr<TracingThread, decltype(deactivate)> activation(&tracing_thread);
    activation->recorder = this;
    observer_ = observer;
    stack_top_ = static_cast<const std::uintptr_t*>(__builtin_frame_address(0));
    call.trace(call.context);
    if (refusal_) std::rethrow_exception(refusal_);
}

std::uint32_t Recorder::index_of(Ref ref) const {
    const auto bits = static_cast<std::uint64_t>(ref);
    if (ref != Ref::none && bits >> 32 != number_)
        throw ArgumentError("a traced value was kept beyond the call of the lambda that made it");
    return static_cast<std::uint32_t>(bits);
}

Ref Recorder::add(Tape::Record record) {
    if (tape_.records.size() == Tape::max_records) {
        throw ArgumentError(
            fmt::format("a traced lambda has more than {} steps; a long loop needs yoke::for_ with "
                        "a traced bound, since the host unrolls any other",
                        Tape::max_records));
    }
    record.depth = depth_;
    tape_.records.push_back(record);
    return ref_to(tape_.records.size() - 1);
}

Ref Recorder::add_constant(Action op, Scalar type, std::uint64_t bits) {
    const Ref ref =
        add({.op = op, .type = type, .b = static_cast<std::uint32_t>(tape_.constants.size())});
    tape_.constants.push_back(bits);
    return ref;
}

/// A body runs in frames below this one. Assigning to a Traced changes none of its bytes, so any
/// change to the frames above is a change to a plain variable.
[[gnu::noinline]] void Recorder::call_body(void (*body)(void*), void* context) {
    const auto* const frames = static_cast<const std::uintptr_t*>(__builtin_dwarf_cfa());
    const std::size_t start = saved_frames_.size();
    saved_frames_.resize(start + static_cast<std::size_t>(stack_top_ - frames));
    copy_frames(frames, std::span(saved_frames_).subspan(start));
    body(context);
    if (!frames_equal(frames, std::span(saved_frames_).subspan(start))) refuse_conditional_change();
    saved_frames_.resize(start);
}

void Recorder::add_block(Action op, Ref condition, void (*body)(void*), void* context) try {
    add({.op = op, .a = index_of(condition)});
    if (++depth_ > Tape::max_depth) {
        throw ArgumentError(fmt::format(
            "a traced lambda's branches and loops are nested more than {} deep", Tape::max_depth));
    }
    const std::size_t number = next_body_;
    const BodyCalls calls = number < bodies_.size() ? bodies_[number] : BodyCalls{};
    const std::size_t records = tape_.records.size();
    const std::size_t constants = tape_.constants.size();
    next_body_ = calls.next;
    if (observer_ != nullptr) observer_->enter();
    for (std::size_t k = 0; k < calls.times; ++k) {
        tape_.records.resize(records);
        tape_.constants.resize(constants);
        next_body_ = number + 1;
        call_body(body, context);
    }
    if (observer_ != nullptr) observer_->leave();
    --depth_;
    add({.op = Action::end});
} catch (...) {
    if (!refusal_) refusal_ = refusal_for_exception();
    std::rethrow_exception(refusal_);
}

Ref Recorder::add_left_operand(Ref left) {
    if (observer_ != nullptr) observer_->enter();
    return add({.op = Action::mark, .a = index_of(left)});
}

Ref Recorder::add_logical(Action op, Ref mark, Ref right) {
    if (observer_ != nullptr) observer_->leave();
    const std::uint32_t start = index_of(mark);
    const std::uint32_t left = tape_.records[start].a;
    if (std::ranges::none_of(std::span(tape_.records).subspan(start), is_statement,
                             &Tape::Record::op)) {
        return add(
            {.op = Action::binary, .a = left, .b = index_of(right), .detail = logical_name(op)});
    }
    // The mark becomes a branch around the right operand, which is stored over the left one.
    add({.op = Action::store, .a = left, .b = index_of(right)});
    tape_.records[start].op = op;
    for (Tape::Record& record : std::span(tape_.records).subspan(start + 1)) ++record.depth;
    add({.op = Action::end});
    return ref_to(left);
}

Ref Recorder::add_plain_logical(Action op, bool left, Ref right) {
    if (left == (op == Action::or_)) {
        // The right operand began after the latest body did, and nothing tells how long after.
        const auto last = std::ranges::find_if(tape_.records.rbegin(), tape_.records.rend() - 1,
                                               is_statement, &Tape::Record::op);
        const bool is_first = last == tape_.records.rend() - 1 || last->depth < depth_ ||
                              last->op == Action::exit_unless;
        if (!is_first) {
            throw ArgumentError(fmt::format(
                "a plain {} on the left of {} must skip the right side, but yoke cannot tell that "
                "from the statements before it; write yoke::Traced<bool>(condition) on the left",
                left, logical_name(op)));
        }
    }
    const Ref constant = add_constant(Action::constant, boolean, left ? 1 : 0);
    return add({.op = Action::binary,
                .a = index_of(constant),
                .b = index_of(right),
                .detail = logical_name(op)});
}

Ref record(Action op, Scalar type, Ref a, Ref b, Ref c, const void* detail) {
    Recorder& own = Recorder::active();
    return own.add({op, type, 0, own.index_of(a), own.index_of(b), own.index_of(c), detail});
}

Ref record_place(Action op, Scalar type, Ref parent, std::size_t number, const void* detail) {
    Recorder& own = Recorder::active();
    return own.add(
        {op, type, 0, own.index_of(parent), static_cast<std::uint32_t>(number), 0, detail});
}

Ref record_constant(Action op, Scalar type, std::uint64_t bits) {
    return Recorder::active().add_constant(op, type, bits);
}

void* keep_for_trace(std::size_t bytes) {
    return Recorder::active().keep(bytes);
}

void record_block(Action op, Ref condition, void (*body)(void*), void* context) {
    Recorder::active().add_block(op, condition, body, context);
}

Ref record_left_operand(Ref left) {
    return Recorder::active().add_left_operand(left);
}

Ref record_logical(Action op, Ref mark, Ref right) {
    return Recorder::active().add_logical(op, mark, right);
}

Ref record_plain_logical(Action op, bool left, Ref right) {
    return Recorder::active().add_plain_logical(op, left, right);
}

}  // namespace yoke::detail
