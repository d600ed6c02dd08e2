// A pool of uneven jobs: each seeks the longest Collatz sequence in a stretch of numbers.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <vector>

#include <yoke/yoke.hpp>

int main() try {
    const yoke::Runtime rt;
    const yoke::Kernel count_steps = rt.compile(
#include "collatz.cl.inc"
                                           )
                                         .kernel("count_steps");

    struct Record {
        std::uint64_t number = 0;
        std::uint32_t steps = 0;
    };
    Record best;  // Callbacks run one at a time, so they need no lock.
    const yoke::Pool pool(rt, {.fetch = true});
    std::uint64_t first = 1;
    for (std::size_t job = 0; job < 60; ++job) {
        const auto steps = rt.array<std::uint32_t>(1024 * (1 + job * job % 37));
        pool.run(count_steps, yoke::Range(steps.size()), first, steps)
            .on_done([&best, first, steps](const std::exception_ptr& error) {
                if (error) return;  // pool.wait() throws it.
                const auto counts = steps.read();
                const auto* longest = std::ranges::max_element(counts);
                if (*longest > best.steps) best = {first + (longest - counts.begin()), *longest};
            });
        first += steps.size();
    }
    const double seconds = pool.wait();

    std::cout << "Below " << first << ", " << best.number << " takes the most steps: " << best.steps
              << ". Waited " << seconds << " s.\n"
              << rt.report();
    std::uint32_t on_host = 0;
    for (std::uint64_t n = best.number; n > 1; ++on_host) n = n % 2 == 1 ? 3 * n + 1 : n / 2;
    return on_host > 0 && on_host == best.steps ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "collatz: " << error.what() << '\n';
    return 1;
}
