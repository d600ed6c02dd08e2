#include "typed/recorder.hpp"

#include <algorithm>
#include <atomic>
#include <memory_resource>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// How the bodies of branches and loops are called.
struct Manner {
    std::size_t skipped =
        0;               ///< The one that is left out, counted from 1 in the order of their starts.
    bool twice = false;  ///< Only the second time is kept.
};

/// Each costs a trace.
constexpr std::size_t most_skipped = 256;

class Recorder {
public:
    const Tape& run(const TracedCall& call, Manner manner) {
        if (trace_ != 0)
            throw ArgumentError("a traced lambda cannot call for_each itself; use yoke::for_");
        static std::atomic<std::uint32_t> threads = 0;
        // Numbers differ between traces, and almost always between threads.
        if (last_trace_ == 0) last_trace_ = 0x9E3779B9U * ++threads;
        trace_ = last_trace_ = std::max(1U, last_trace_ + 1);
        const std::unique_ptr<Recorder, decltype([](Recorder* self) { self->trace_ = 0; })> ender(
            this);
        manner_ = manner;
        depth_ = 0;
        blocks_ = 0;
        tape_.records.resize(1);
        tape_.constants.clear();
        memory_.release();
        call.trace(call.context);
        return tape_;
    }

    Ref add(Action op, Scalar type, std::uint32_t a, std::uint32_t b, std::uint32_t c,
            const void* detail) {
        if (trace_ == 0 || tape_.records.size() == Tape::most_records) refuse();
        tape_.records.push_back({op, type, depth_, a, b, c, detail});
        return Ref{std::uint64_t{trace_} << 32 | (tape_.records.size() - 1)};
    }

    Ref add_constant(Action op, Scalar type, std::uint64_t bits) {
        const Ref ref =
            add(op, type, 0, static_cast<std::uint32_t>(tape_.constants.size()), 0, nullptr);
        tape_.constants.push_back(bits);
        return ref;
    }

    [[nodiscard]] std::uint32_t index_of(Ref ref) const {
        const auto bits = static_cast<std::uint64_t>(ref);
        if (ref != Ref::none && bits >> 32 != trace_)
            throw ArgumentError(
                "a traced value was kept beyond the call of the lambda that made it");
        return static_cast<std::uint32_t>(bits);
    }

    void* keep(std::size_t bytes) { return memory_.allocate(bytes, alignof(Ref)); }

    void add_block(Action op, Ref condition, void (*body)(void*), void* context) {
        add(op, boolean, index_of(condition), 0, 0, nullptr);
        if (++depth_ > Tape::most_depth) {
            throw ArgumentError(
                fmt::format("a traced lambda's branches and loops are nested more than {} deep",
                            Tape::most_depth));
        }
        if (manner_.twice) {
            const std::size_t records = tape_.records.size();
            const std::size_t constants = tape_.constants.size();
            // Bodies within it are called twice in the call that is kept.
            manner_.twice = false;
            body(context);
            manner_.twice = true;
            tape_.records.resize(records);
            tape_.constants.resize(constants);
        }
        if (++blocks_ != manner_.skipped) body(context);
        --depth_;
        add(Action::end, boolean, 0, 0, 0, nullptr);
    }

private:
    [[noreturn]] void refuse() const {
        if (trace_ == 0)
            throw ArgumentError("a traced value can be used only within a lambda of for_each");
        throw ArgumentError(
            fmt::format("a traced lambda has more than {} steps; a long loop needs yoke::for_ with "
                        "a traced bound, "
                        "since the host unrolls any other",
                        Tape::most_records));
    }

    Tape tape_;
    std::uint32_t trace_ = 0;  ///< Zero between traces.
    std::uint32_t last_trace_ = 0;
    std::uint16_t depth_ = 0;
    std::size_t blocks_ = 0;
    Manner manner_;
    std::pmr::monotonic_buffer_resource memory_;
};

thread_local Recorder recorder;

bool starts_block(const Tape::Record& record) {
    return record.op == Action::if_ || record.op == Action::else_ || record.op == Action::loop;
}

/// The tape that there would be if one block's body recorded nothing.
Tape without_block(const Tape& tape, std::size_t skipped) {
    Tape rest;
    std::vector<std::uint32_t> numbers;
    std::size_t blocks = 0;
    std::size_t deepest = Tape::most_depth;
    for (Tape::Record record : tape.records) {
        numbers.push_back(static_cast<std::uint32_t>(rest.records.size()));
        if (record.depth > deepest) continue;
        deepest = starts_block(record) && ++blocks == skipped ? record.depth : Tape::most_depth;
        record.a = numbers[record.a];
        record.c = numbers[record.c];
        if (record.op == Action::constant || record.op == Action::size) {
            rest.constants.push_back(tape.constants[record.b]);
            record.b = static_cast<std::uint32_t>(rest.constants.size() - 1);
        } else if (record.op >= Action::item) {
            record.b = numbers[record.b];
        }
        rest.records.push_back(record);
    }
    return rest;
}

}  // namespace

Ref record(Action op, Scalar type, Ref a, Ref b, Ref c, const void* detail) {
    Recorder& own = recorder;
    return own.add(op, type, own.index_of(a), own.index_of(b), own.index_of(c), detail);
}

Ref record_place(Action op, Scalar type, Ref parent, std::size_t number, const void* detail) {
    Recorder& own = recorder;
    return own.add(op, type, own.index_of(parent), static_cast<std::uint32_t>(number), 0, detail);
}

Ref record_constant(Action op, Scalar type, std::uint64_t bits) {
    return recorder.add_constant(op, type, bits);
}

void* keep_for_trace(std::size_t bytes) {
    return recorder.keep(bytes);
}

void record_block(Action op, Ref condition, void (*body)(void*), void* context) {
    recorder.add_block(op, condition, body, context);
}

const Tape& trace(const TracedCall& call) {
    return recorder.run(call, {});
}

void refuse_host_side_effects(const TracedCall& call, const Tape& tape) {
    if (recorder.run(call, {}) != tape)
        throw ArgumentError(
            "the lambda changes a value that it captures, so each call would trace another kernel");
    const std::size_t blocks = std::ranges::count_if(tape.records, starts_block);
    bool is_alike = blocks == 0 || recorder.run(call, {.twice = true}) == tape;
    for (std::size_t block = 1; block <= std::min(blocks, most_skipped) && is_alike; ++block)
        is_alike = recorder.run(call, {.skipped = block}) == without_block(tape, block);
    if (is_alike) return;
    throw ArgumentError(
        "a plain variable is changed within yoke::if_, yoke::while_ or yoke::for_, which the host "
        "runs once for all items; declare it in the lambda as a yoke::Traced<T>");
}

}  // namespace yoke::detail
