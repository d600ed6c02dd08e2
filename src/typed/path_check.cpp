#include "typed/path_check.hpp"

#include <algorithm>
#include <limits>
#include <random>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// In all the traces of one check. It keeps the check shorter than the build that follows.
constexpr std::size_t max_checked_records = 2'000'000;
/// With so few bodies, every combination is tried.
constexpr std::size_t max_exhaustive_bodies = 10;
constexpr std::size_t random_paths = 256;

using Path = std::vector<BodyCalls>;

bool starts_body(Action op) {
    return op == Action::if_ || op == Action::else_ || op == Action::loop;
}

/// The tape that there would be if the bodies that are not called recorded nothing.
Tape tape_along(const Tape& tape, const Path& path) {
    constexpr std::size_t any_depth = std::numeric_limits<std::size_t>::max();
    Tape rest;
    std::vector<std::uint32_t> numbers;
    std::size_t bodies = 0;
    std::size_t deepest = any_depth;
    for (Tape::Record record : tape.records) {
        numbers.push_back(static_cast<std::uint32_t>(rest.records.size()));
        const bool is_left_out = starts_body(record.op) && path[bodies++].times == 0;
        if (record.depth > deepest) continue;
        deepest = is_left_out ? record.depth : any_depth;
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

class PathCheck {
public:
    PathCheck(const TracedCall& call, const Tape& tape) : call_(call), tape_(tape) {
        std::vector<std::pair<std::size_t, std::size_t>> open;  // Bodies, and their depths.
        for (const Tape::Record& record : tape.records) {
            if (!open.empty() && record.depth == open.back().second) {
                default_path_[open.back().first].next = default_path_.size();
                open.pop_back();
            }
            if (!starts_body(record.op)) continue;
            open.emplace_back(default_path_.size(), record.depth);
            if (record.op == Action::loop) loops_.push_back(default_path_.size());
            default_path_.emplace_back();
        }
    }

    /// The likeliest paths come first, since a long tape may not get them all.
    void run() {
        const std::size_t bodies = default_path_.size();
        if (bodies == 0) return;
        try_path([](std::size_t) { return 0; });
        for (const std::size_t loop : loops_) repeat(loop, 2);
        if (bodies <= max_exhaustive_bodies) {
            for (std::size_t taken = 1; taken + 1 < std::size_t{1} << bodies; ++taken)
                try_path([&](std::size_t body) { return taken >> body & 1; });
        } else {
            sample_paths();
        }
        for (const std::size_t times : {3, 4, 5, 6, 7, 8, 1025}) {
            for (const std::size_t loop : loops_) repeat(loop, times);
        }
    }

private:
    void sample_paths() {
        for (std::size_t k = 0; k < default_path_.size(); ++k) {
            try_path([&](std::size_t body) { return body != k ? 1 : 0; });
            try_path([&](std::size_t body) { return body <= k ? 1 : 0; });
        }
        std::mt19937 random;  // Its seed is fixed, so that a refusal repeats.
        for (std::size_t k = 0; k < random_paths; ++k)
            try_path([&](std::size_t) { return random() % 2; });
    }

    void repeat(std::size_t loop, std::size_t times) {
        try_path([&](std::size_t body) { return body == loop ? times : 1; }, times);
    }

    template <class Times>
    void try_path(Times times_of, std::size_t passes = 1) {
        const std::size_t cost = passes * tape_.records.size();
        if (cost > budget_) return;
        budget_ -= cost;
        Path path = default_path_;
        for (std::size_t body = 0; body < path.size(); ++body) path[body].times = times_of(body);
        Recorder recorder(path);
        recorder.run(call_);
        if (recorder.tape() != tape_along(tape_, path)) refuse_conditional_change();
    }

    const TracedCall& call_;
    const Tape& tape_;
    Path default_path_;  ///< Each body once.
    std::vector<std::size_t> loops_;
    std::size_t budget_ = max_checked_records;
};

}  // namespace

void require_same_on_all_paths(const TracedCall& call, const Tape& tape) {
    Recorder again;
    again.run(call);
    if (again.tape() != tape) {
        throw ArgumentError(
            "the lambda changes a value that it captures, so each call would trace another kernel");
    }
    PathCheck(call, tape).run();
}

}  // namespace yoke::detail
