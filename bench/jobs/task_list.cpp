#include "jobs/task_list.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

#include "harness/sampling.hpp"

namespace yoke::bench {
namespace {

double run_wave(const TaskList& tasks, TaskRunner& runner, std::size_t count, std::size_t samples,
                std::uint64_t seed) {
    const Sample checked(count, samples, seed);
    const auto index = [&](std::size_t c) { return random_bits(seed, c) % tasks.list[c].items; };
    const auto value = [&](std::size_t c) {
        return static_cast<std::uint32_t>(random_bits(~seed, c));
    };
    for (std::size_t i = 0; i < checked.size(); ++i)
        runner.put(checked[i], index(checked[i]), value(checked[i]));
    const double seconds = seconds_of([&] { runner.run(count); });
    for (std::size_t i = 0; i < checked.size(); ++i) {
        const std::size_t c = checked[i];
        if (runner.get(c, index(c)) != busy_loop(value(c), index(c), tasks.list[c].rounds))
            throw std::runtime_error("task " + std::to_string(c) + " has a wrong answer");
    }
    return seconds;
}

}  // namespace

TaskList resident_tasks(std::size_t count, std::size_t items, double mean_rounds) {
    constexpr double spread = 64;
    const double min_rounds = mean_rounds * std::log(spread) / (spread - 1);
    TaskList tasks;
    for (std::size_t i = 0; i < count; ++i) {
        const double rounds = min_rounds * std::pow(spread, random_fraction(1, i));
        tasks.list.push_back({items, static_cast<std::uint32_t>(std::ceil(rounds))});
    }
    return tasks;
}

TaskList streaming_tasks(std::size_t count, std::size_t waves, std::size_t mean_items) {
    TaskList tasks{.list = {}, .streams = true, .waves = waves};
    for (std::size_t i = 0; i < count; ++i) {
        tasks.list.push_back({mean_items / 4 * (1 + random_bits(2, i) % 7),
                              static_cast<std::uint32_t>(1 + random_bits(3, i) % 2)});
    }
    return tasks;
}

const char* busy_loop_source() {
    return
#include "busy_loop.cl.inc"
        ;
}

std::uint32_t busy_loop(std::uint32_t value, std::size_t id, std::uint32_t rounds) {
    value += static_cast<std::uint32_t>(id);
    for (std::uint32_t i = 0; i < rounds; ++i) value = (value ^ (value >> 7U)) * 1664525U + 1;
    return value;
}

RunRound rounds_of(const TaskList& tasks, TaskRunner& runner, std::size_t count) {
    return [&tasks, &runner, count, seed = std::uint64_t{0}](Check check) mutable {
        const std::size_t samples = tasks.streams || check == Check::thorough ? count : 16;
        double seconds = 0;
        for (std::size_t wave = 0; wave < tasks.waves; ++wave)
            seconds += run_wave(tasks, runner, count, samples, ++seed);
        return seconds;
    };
}

}  // namespace yoke::bench
