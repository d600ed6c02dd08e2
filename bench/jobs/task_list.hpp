#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/race.hpp"

namespace yoke::bench {

/// Independent launches of `busy_loop_in_place`, each on an array of its own.
struct TaskList {
    struct Task {
        std::size_t items = 0;
        std::uint32_t rounds = 0;
    };

    std::vector<Task> list;
    bool streams = false;   ///< The host changes every array before a wave, and wants it back.
    std::size_t waves = 1;  ///< A round does the list so many times, with a wait after each.
};

/// Of one size, with rounds that differ up to 64-fold about a mean.
[[nodiscard]] TaskList resident_tasks(std::size_t count, std::size_t items, double mean_rounds);
/// Light ones, with sizes that differ up to 7-fold about a mean.
[[nodiscard]] TaskList streaming_tasks(std::size_t count, std::size_t waves,
                                       std::size_t mean_items);

[[nodiscard]] const char* busy_loop_source();
/// What the kernels make of one element.
[[nodiscard]] std::uint32_t busy_loop(std::uint32_t value, std::size_t id, std::uint32_t rounds);

/// One way to do tasks.
class TaskRunner {
public:
    virtual ~TaskRunner() = default;

    virtual void put(std::size_t task, std::size_t index, std::uint32_t value) = 0;
    [[nodiscard]] virtual std::uint32_t get(std::size_t task, std::size_t index) = 0;
    /// Does the first so many, and waits.
    virtual void run(std::size_t count) = 0;
};

/// Rounds of the first `count` tasks. Each sets and checks an element of some, or of all if they
/// stream or the check is thorough. It refers to its arguments.
[[nodiscard]] RunRound rounds_of(const TaskList& tasks, TaskRunner& runner, std::size_t count);

}  // namespace yoke::bench
