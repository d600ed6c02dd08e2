#include <algorithm>
#include <functional>
#include <stdexcept>

#include <yoke/describe.hpp>
#include <yoke/yoke.hpp>

#include "benchmarks.hpp"
#include "harness/race.hpp"
#include "harness/sampling.hpp"

namespace yoke::bench {
namespace {

struct Body {
    float3 position;
    float3 velocity;
    std::uint32_t age = 0;
    bool operator==(const Body&) const = default;
};
YOKE_DESCRIBE(Body, position, velocity, age)

Kernel written(const Runtime& runtime, const char* name) {
    return runtime
        .compile(
#include "typed.cl.inc"
            , {.preamble = struct_source<Body>()})
        .kernel(name);
}

/// An array of its own for one contender, and the host's copy of a few of its elements.
template <class T>
class Tracked {
public:
    Tracked(const Runtime& runtime, std::size_t count, const T& first)
        : array(runtime.array<T>(count)), sample_(count, 8, 1), expected_(sample_.size(), first) {
        array.fill(first);
    }

    /// Times `calls` calls, and has the host do the same with `step`.
    RunRound rounds(const Runtime& runtime, int calls,
                    const std::function<void(const Array<T>&)>& call,
                    const std::function<void(T&)>& step) {
        return [=, this](Check) {
            const double seconds = seconds_of([&] {
                for (int i = 0; i < calls; ++i) call(array);
                runtime.wait();
            });
            for (std::size_t s = 0; s < sample_.size(); ++s) {
                for (int i = 0; i < calls; ++i) step(expected_[s]);
                if (!(array.read(sample_[s], 1)[0] == expected_[s]))
                    throw std::runtime_error("an element is wrong");
            }
            return seconds;
        };
    }

    Array<T> array;

private:
    Sample sample_;
    std::vector<T> expected_;
};

template <class T>
struct Duel {
    std::size_t count;
    T first;
    int calls;
    std::function<void(T&)> on_host;
    std::function<void(const Array<T>&)> traced;
    std::function<void(const Array<T>&)> by_hand;

    [[nodiscard]] Result fight(const Machine& machine, const Runtime& runtime, const Kernel& kernel,
                               double bound) const {
        Tracked<T> a(runtime, count, first);
        Tracked<T> b(runtime, count, first);
        const RunRound baseline = b.rounds(runtime, calls, by_hand, on_host);
        for (int round = 0; round < 4; ++round) baseline(Check::light);  // It is balanced too.
        Result result = race(machine, {a.rounds(runtime, calls, traced, on_host), runtime, kernel},
                             {{"written", baseline}}, {.settling_rounds = 5});
        for (Round& round : result.rounds) round.shares.clear();
        result.facts.erase("shares");
        result.facts["items"] = count;
        result.facts["calls"] = calls;
        result.expect_within(bound, "written");
        return result;
    }
};

Result structs(const Machine& machine) {
    const Runtime runtime = make_runtime(machine);
    const Kernel kernel = written(runtime, "drift");
    // Its products are exact, so a compiler that fuses them with the sums changes nothing.
    const float dt = 0.25F;
    const auto drift = [](auto& b, auto step) {
        b.position += b.velocity * step;
        b.age += 1;
    };
    return Duel<Body>{machine.pick<std::size_t>(1000, 1 << 20, 1 << 24),
                      {{1, 2, 3}, {4, -8, 2}},
                      machine.pick(2, 20, 40),
                      [&](Body& b) { drift(b, dt); },
                      [&](const auto& bodies) { for_each(runtime, bodies, dt, drift); },
                      [&](const auto& bodies) { for_each(kernel, bodies, dt); }}
        .fight(machine, runtime, kernel, 1.05);
}

Result loop(const Machine& machine) {
    const Runtime runtime = make_runtime(machine);
    const Kernel kernel = written(runtime, "orbit");
    const auto count = machine.pick<std::size_t>(1000, 1 << 16, 1 << 23);
    const int steps = machine.pick(10, 100, 1000);
    const float rate = 3.9F;
    const auto rates = runtime.array<float>(count);
    rates.fill(rate);
    const auto orbit = [](auto r, auto& x, auto rounds) {
        auto value = x;
        for_(0, rounds, [&](auto) {
            if_(
                value < 0.5F, [&] { value = yoke::fma(-r * value, value, r * value); },
                [&] { value = yoke::fma(-r, value, r) / 2; });
        });
        x = value;
    };
    return Duel<float>{count,
                       0.3F,
                       machine.pick(2, 5, 10),
                       [&](float& x) { orbit(rate, x, steps); },
                       [&](const auto& x) { for_each(runtime, rates, x, steps, orbit); },
                       [&](const auto& x) { kernel(Range(count), rates, x, steps); }}
        .fight(machine, runtime, kernel, 1.05);
}

Result small_calls(const Machine& machine) {
    const Runtime runtime = make_runtime(machine);
    const Kernel kernel = written(runtime, "accumulate");
    constexpr std::size_t count = 1024;
    const auto x = runtime.array(std::vector<std::uint32_t>(count, 7));
    const std::uint32_t k = 3;
    const auto accumulate = [](auto value, auto& sum, auto factor) { sum += factor * value; };
    return Duel<std::uint32_t>{count,
                               0,
                               machine.pick(20, 2000, 5000),
                               [&](std::uint32_t& sum) { accumulate(7U, sum, k); },
                               [&](const auto& sums) { for_each(runtime, x, sums, k, accumulate); },
                               [&](const auto& sums) { kernel(Range(count), x, sums, k); }}
        .fight(machine, runtime, kernel, 1.2);
}

}  // namespace

std::vector<Case> typed_cases() {
    return {{"traced kernel on structs", structs},
            {"traced kernel with a loop and a branch", loop},
            {"warm small calls", small_calls},
            library_case()};
}

}  // namespace yoke::bench
