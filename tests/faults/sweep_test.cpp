// Fails the n-th OpenCL call, for every n, under each kind of work.

#include <algorithm>
#include <array>

#include "faults/layer.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

using Words = std::vector<std::uint32_t>;
using When = Faults::When;

constexpr std::size_t n = 4096;
const Range all = Range(n).group(64);

constexpr const char* source = R"(
    kernel void axpy(uint a, global const uint* x, global uint* y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }
    kernel void scale(uint a, global const uint* x, global uint* y) {
        y[get_global_id(0)] = a * x[get_global_id(0)] + 1;
    }
    kernel void smear(global const uint* in, global uint* out, int n) {
        const int i = get_global_id(0);
        out[i] = in[max(i - 1, 0)] + 3 * in[min(i + 1, n - 1)];
    }
    kernel void tally(global const uint* x, global uint* bins) {
        atomic_inc(bins + x[get_global_id(0)] % 16);
    })";

Words scaled(std::uint32_t a, Words x) {
    for (std::uint32_t& value : x) value = a * value + 1;
    return x;
}

// Each says whether its results are right, unless it throws.

bool launch(const Runtime& /*rt*/, const Program& program) {
    const Words x = iota<std::uint32_t>(n);
    Words y(n);
    program.kernel("scale")(all, 3, split(x), overwrite(split(y)));
    return y == scaled(3, x);
}

bool update(const Runtime& rt, const Program& program) {
    const Array<std::uint32_t> x = rt.array(Words(n, 2));
    const Array<std::uint32_t> y = rt.array(Words(n, 1));
    const Array<std::uint32_t> bins = rt.array(Words(16, 1));
    const Array<std::uint32_t> copy = rt.array<std::uint32_t>(n);
    program.kernel("axpy")(all, 3, split(x), split(y));
    copy.copy_from(y);
    program.kernel("axpy")(all, 1, split(x), split(y));
    x.fill(5);
    program.kernel("tally")(all, split(y), reduce(bins, Reduction::sum));
    Words counts(16, 1);
    counts[9] += n;
    return y.to_vector() == Words(n, 9) && copy.to_vector() == Words(n, 7) &&
           bins.to_vector() == counts && x.to_vector() == Words(n, 5);
}

/// Updates of more arrays than a cramped device holds, on each device and on both.
bool crowd(const Runtime& rt, const Program& program) {
    const Kernel both = program.kernel("axpy");
    const std::array kernels{both.on("0"), both.on("1"), both};
    std::array<std::uint32_t, 5> expected{1, 2, 3, 4, 5};
    std::vector<Array<std::uint32_t>> arrays;
    arrays.reserve(expected.size());
    for (const std::uint32_t value : expected) arrays.push_back(rt.array(Words(n, value)));
    for (std::size_t step = 0; step < 8; ++step) {
        const std::size_t from = step % arrays.size();
        const std::size_t to = (step + 2) % arrays.size();
        kernels[step % kernels.size()](all, 3, split(arrays[from]), split(arrays[to]));
        expected[to] += 3 * expected[from];
    }
    return std::ranges::equal(arrays, expected, [](const auto& array, std::uint32_t value) {
        return array.to_vector() == Words(n, value);
    });
}

bool stencil(const Runtime& rt, const Program& program) {
    Words expected = iota<std::uint32_t>(n);
    Array<std::uint32_t> now = rt.array(expected);
    Array<std::uint32_t> next = rt.array<std::uint32_t>(n);
    for (int step = 0; step < 4; ++step, std::swap(now, next)) {
        program.kernel("smear")(all, halo(now, 1), overwrite(split(next)), n);
        const Words in = expected;
        for (std::size_t i = 0; i < n; ++i)
            expected[i] = in[i > 0 ? i - 1 : i] + 3 * in[std::min(i + 1, n - 1)];
    }
    return now.to_vector() == expected;
}

/// Launches so short that, once they have been timed, they run as a batch.
bool repeats(const Runtime& rt, const Program& program) {
    constexpr std::size_t few = 64;
    const Kernel axpy = program.kernel("axpy").on("0");
    const Array<std::uint32_t> x = rt.array(Words(few, 1));
    const Array<std::uint32_t> y = rt.array(Words(few, 0));
    for (std::uint32_t a = 1; a <= 10; ++a) {
        const Event done = axpy(Range(few), a, split(x), split(y));
        if (a <= 4) done.wait();
        if (a == 4 && y.to_vector() != Words(few, 10)) return false;
    }
    return y.to_vector() == Words(few, 55);
}

bool pipeline(const Runtime& rt, const Program& program) {
    const Input<std::uint32_t> in("in", n);
    const Link<std::uint32_t> link("link", n);
    const Output<std::uint32_t> out("out", n);
    const Kernel scale = program.kernel("scale");
    const Pipeline line(
        {Stage("first").on(rt.devices()[0]).add(scale, all, 3, split(in), overwrite(split(link))),
         Stage("second")
             .on(rt.devices()[1])
             .add(scale, all, 5, split(link), overwrite(split(out)))});
    constexpr std::uint32_t items = 5;
    for (std::uint32_t i = 0; i < items; ++i) line.push(line.item().set(in, iota(n, i)));
    std::uint32_t right = 0;
    for (const Pipeline::Result& result : line.drain()) {
        const auto first = static_cast<std::uint32_t>(result.index());
        right += std::ranges::equal(result.read(out), scaled(5, scaled(3, iota(n, first)))) ? 1 : 0;
    }
    return right == items;
}

bool pool(const Runtime& rt, const Program& program) {
    const Array<std::uint32_t> x = rt.array(iota<std::uint32_t>(n));
    std::vector<Array<std::uint32_t>> ys;
    const Pool tasks(rt, {.in_turn = true, .fetch = true});
    for (std::uint32_t a = 0; a < 6; ++a) {
        ys.push_back(rt.array<std::uint32_t>(n));
        tasks.run(program.kernel("scale"), all, a, split(x), overwrite(split(ys.back())));
    }
    tasks.wait();
    std::uint32_t a = 0;
    return std::ranges::all_of(ys, [&](const Array<std::uint32_t>& y) {
        return y.to_vector() == scaled(a++, iota<std::uint32_t>(n));
    });
}

/// The worst failure that the work's inputs are sure to survive.
enum class Survives : std::uint8_t { a_refused_call, a_spoiled_command, a_lost_device };

struct Work {
    const char* name;
    bool (*run)(const Runtime&, const Program&);
    Survives survives;
    Options options{.shares = {{1, 1}}, .zero_copy = false};
};

std::ostream& operator<<(std::ostream& out, const Work& work) {
    return out << work.name;
}

/// Each call that fails takes a runtime of its own, which would else build every variant anew.
Device with_all_builds_cached(const Device& device) {
    const auto spy = std::make_shared<Spy>();
    spy->misleads = false;
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.binary_compiles_all_kernels = false;
    };
    return spied(device, spy);
}

class Sweep : public testing::TestWithParam<Work> {
protected:
    void SetUp() override {
        ASSERT_FALSE(devices_.empty());
        ASSERT_TRUE(faults().is_loaded) << "OPENCL_LAYERS must name the layer";
    }

    /// Empty if it finished, and else what it threw.
    std::string run_once() {
        try {
            const Runtime rt(devices_, GetParam().options);
            EXPECT_TRUE(GetParam().run(rt, rt.compile(source)))
                << "wrong results passed as right, after call " << faults().first << " failed";
            rt.wait();
            return {};
        } catch (const Error& error) {
            return error.what();
        }
    }

    void sweep(When when, bool is_fatal, Survives needed) {
        Faults& plan = faults();
        plan.when = When::never;
        ASSERT_EQ(run_once(), "");  // It fills the caches.
        const long references = plan.references;
        plan.when = when;
        plan.is_fatal = is_fatal;
        int finished = 0;
        for (plan.first = 1; !HasFailure(); ++plan.first) {
            plan.calls = 0;
            plan.victim = nullptr;
            const std::string error = run_once();
            if (plan.victim == nullptr) break;
            SCOPED_TRACE(testing::Message() << "call " << plan.first << ", " << plan.victim.load());
            EXPECT_EQ(plan.references, references) << "a handle has leaked";
            EXPECT_TRUE(error.empty() || GetParam().survives < needed) << error;
            finished += error.empty() ? 1 : 0;
        }
        plan.when = When::never;
        EXPECT_GT(finished, 0);
        RecordProperty("calls", static_cast<int>(plan.first - 1));
        RecordProperty("finished", finished);
    }

private:
    Devices devices_{with_all_builds_cached(strongest()), with_all_builds_cached(cpu())};
};

TEST_P(Sweep, OneCallIsRefused) {
    sweep(When::enqueue, false, Survives::a_refused_call);
}

TEST_P(Sweep, OneCommandFailsAsItRuns) {
    sweep(When::completion, false, Survives::a_spoiled_command);
}

TEST_P(Sweep, ADeviceRefusesAllFromOneCallOn) {
    sweep(When::enqueue, true, Survives::a_lost_device);
}

TEST_P(Sweep, ADeviceSpoilsAllFromOneCommandOn) {
    sweep(When::completion, true, Survives::a_lost_device);
}

const Options balanced_in_place{.shares = std::vector<double>(), .zero_copy = true};
const Options cramped{.shares = {{1, 1}}, .zero_copy = false, .memory_limit = 12 * n};

INSTANTIATE_TEST_SUITE_P(
    EveryCall, Sweep,
    testing::Values(Work{"Launch", launch, Survives::a_lost_device},
                    Work{"DynamicLaunchInPlace", launch, Survives::a_lost_device,
                         balanced_in_place},
                    Work{"Updates", update, Survives::a_refused_call},
                    Work{"UpdatesInPlace", update, Survives::a_refused_call, balanced_in_place},
                    Work{"CrampedUpdates", update, Survives::a_refused_call, cramped},
                    Work{"UpdatesThatEvict", crowd, Survives::a_refused_call, cramped},
                    Work{"Stencil", stencil, Survives::a_refused_call},
                    Work{"Repeats", repeats, Survives::a_refused_call},
                    Work{"Pipeline", pipeline, Survives::a_spoiled_command},
                    Work{"Pool", pool, Survives::a_spoiled_command}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace yoke::test
