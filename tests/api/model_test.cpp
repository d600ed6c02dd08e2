// Random programs, run by yoke and by a plain model on the host.
//
// YOKE_MODEL_PERCENT scales the number of programs.

#include <algorithm>
#include <random>

#include "infer/analyser.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"
#include "support/setting.hpp"

namespace yoke::test::model_test {
namespace {

using Words = std::vector<std::uint32_t>;

enum class Style : std::uint8_t {
    none,
    repeats,  ///< Few kinds of launch, each on one device, and often several times over.
    loops,    ///< The same, but each launch has a range of its own, and the runs are longer.
    slices,   ///< No array is needed whole, or prefetched.
};

class RandomProgram {
public:
    RandomProgram(const Runtime& runtime, const Program& program, const Program& misleading,
                  std::size_t length, Style style, unsigned seed)
        : runtime_(runtime),
          program_(program),
          misleading_(misleading),
          n_(length),
          style_(style),
          random_(seed) {
        for (std::size_t i = 0; i < count; ++i) {
            model_[i] = Words(n_);
            if (i > 0) std::ranges::generate(model_[i], std::ref(random_));
        }
        wrapped_ = model_[2];
        arrays_ = {runtime.array<std::uint32_t>(n_), runtime.array(model_[1]),
                   runtime.wrap(wrapped_), runtime.array(model_[3])};
    }

    void step() {
        const std::size_t a = below(count);
        const std::size_t b = (a + 1 + below(count - 1)) % count;
        using Step = void (RandomProgram::*)(std::size_t, std::size_t);
        constexpr std::array<Step, 18> steps{&RandomProgram::axpy,
                                             &RandomProgram::axpy,
                                             &RandomProgram::scale,
                                             &RandomProgram::add_between,
                                             &RandomProgram::blur,
                                             &RandomProgram::blur,
                                             &RandomProgram::mark_odd,
                                             &RandomProgram::gather,
                                             &RandomProgram::histogram,
                                             &RandomProgram::plain,
                                             &RandomProgram::read,
                                             &RandomProgram::write,
                                             &RandomProgram::fill,
                                             &RandomProgram::copy,
                                             &RandomProgram::rearrange,
                                             &RandomProgram::add_through_const,
                                             &RandomProgram::count_left_neighbours,
                                             &RandomProgram::swap_if_odd};
        const Step chosen = steps[below(steps.size())];
        if (style_ == Style::slices &&
            (chosen == &RandomProgram::gather || chosen == &RandomProgram::histogram ||
             chosen == &RandomProgram::swap_if_odd))
            return;
        const std::size_t max_times = style_ == Style::loops ? 8 : style_ == Style::repeats ? 4 : 1;
        for (std::size_t times = 1 + below(max_times); times > 0; --times) (this->*chosen)(a, b);
    }

    void check_all() {
        arrays_[2].release();
        ASSERT_TRUE(wrapped_ == model_[2]);
        for (const std::size_t i : {0, 1, 3}) ASSERT_TRUE(arrays_[i].to_vector() == model_[i]) << i;
    }

    /// Of the launches whose scalars and ranges decide what they touch. Call it after check_all().
    [[nodiscard]] std::size_t unanalysed_launches() const {
        return std::ranges::count_if(guarded_launches_, std::not_fn(was_analysed));
    }

private:
    static constexpr std::size_t count = 4;

    struct Span {
        std::size_t first;
        std::size_t size;
        [[nodiscard]] std::size_t end() const { return first + size; }
        [[nodiscard]] Range range() const { return Range(size).offset(first).group(32); }
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    std::uint32_t word() { return static_cast<std::uint32_t>(random_()); }

    Span any_span(std::size_t step = 1) {
        if (below(3) == 0) return {0, n_};
        if (style_ == Style::repeats) return {below(2) * n_ / 2, n_ / 2};
        const std::size_t first = below(n_);
        return {first, below(n_ - first + 1) / step * step};
    }

    /// Half of the time, the footprint is left to be inferred.
    Argument maybe(const Argument& declared, std::size_t array) {
        return below(2) == 0 ? declared : arrays_[array];
    }

    /// Changing the devices from launch to launch moves every boundary.
    Kernel kernel(const char* name) { return placed(program_.kernel(name)); }
    Kernel placed(const Kernel& anywhere) {
        if (style_ == Style::repeats || style_ == Style::loops)
            return anywhere.on(below(8) == 0 ? "1" : "0");
        std::string devices = std::to_string(below(runtime_.devices().size()));
        for (std::size_t d = 0; d < runtime_.devices().size(); ++d) {
            if (below(3) > 0) devices += "," + std::to_string(d);
        }
        return anywhere.on(devices);
    }

    void axpy(std::size_t a, std::size_t b) {
        if (below(4) == 0) b = a;
        const Span s = any_span(32);
        const std::uint32_t factor = word();
        kernel("axpy")(s.range(), factor, maybe(split(arrays_[a], 1), a),
                       maybe(split(arrays_[b], 1), b));
        for (auto i = s.first; i < s.end(); ++i) model_[b][i] += factor * model_[a][i];
    }

    void scale(std::size_t a, std::size_t b) {
        const Span s = any_span();
        const std::uint32_t factor = word();
        kernel("scale")(s.range().round_up(), factor, split(arrays_[a], 1),
                        maybe(overwrite(split(arrays_[b], 1)), b), s.end());
        for (auto i = s.first; i < s.end(); ++i) model_[b][i] = factor * model_[a][i] + 1;
    }

    void add_between(std::size_t a, std::size_t /*unused*/) {
        const Span s = any_span(32);
        const std::size_t first = below(n_);
        const std::size_t last = below(2 * n_);
        const std::uint32_t amount = word();
        const Event launch =
            kernel("add_between")(s.range(), maybe(split(arrays_[a], 1), a), first, last, amount);
        if (s.size > 0) guarded_launches_.push_back(launch);
        for (auto i = std::max(first, s.first); i < std::min(last, s.end()); ++i)
            model_[a][i] = 3 * model_[a][i] + amount;
    }

    void blur(std::size_t a, std::size_t b) {
        const Span s = any_span(32);
        const std::size_t radius = below(4);
        kernel("blur")(s.range(), maybe(halo(arrays_[a], radius, 1), a),
                       maybe(overwrite(split(arrays_[b], 1)), b), n_, radius);
        for (auto i = s.first; i < s.end(); ++i) {
            model_[b][i] = 0;
            for (auto j = i - std::min(i, radius); j <= std::min(i + radius, n_ - 1); ++j) {
                model_[b][i] = 3 * model_[b][i] + model_[a][j];
            }
        }
    }

    void mark_odd(std::size_t a, std::size_t /*unused*/) {
        const Span s = any_span(32);
        const std::uint32_t mark = word();
        kernel("mark_odd")(s.range(), maybe(split(arrays_[a], 1), a), mark);
        for (auto i = s.first; i < s.end(); ++i) {
            if (model_[a][i] % 2 == 1) model_[a][i] = mark;
        }
    }

    void gather(std::size_t a, std::size_t b) {
        const Span s = any_span(32);
        kernel("gather")(s.range(), arrays_[a], n_, split(arrays_[b], 1));
        for (auto i = s.first; i < s.end(); ++i) {
            model_[b][i] = model_[a][model_[b][i] % n_] + static_cast<std::uint32_t>(i);
        }
    }

    void histogram(std::size_t a, std::size_t b) {
        const Span s = any_span(32);
        kernel("histogram")(s.range(), split(arrays_[a], 1),
                            maybe(reduce(arrays_[b], Reduction::sum), b), n_);
        for (auto i = s.first; i < s.end(); ++i) ++model_[b][model_[a][i] % n_];
    }

    void add_through_const(std::size_t a, std::size_t /*unused*/) {
        const Span s = any_span(32);
        const std::uint32_t amount = word();
        placed(misleading_.kernel("add_through_const"))(s.range(), maybe(split(arrays_[a], 1), a),
                                                        amount);
        for (auto i = s.first; i < s.end(); ++i) model_[a][i] += amount;
    }

    void count_left_neighbours(std::size_t a, std::size_t b) {
        const Span s = any_span(32);
        placed(misleading_.kernel("count_left_neighbours"))(s.range(), arrays_[a],
                                                            split(arrays_[b], 1));
        for (auto i = std::max<std::size_t>(s.first, 1); i < s.end(); ++i) ++model_[b][i];
    }

    void swap_if_odd(std::size_t a, std::size_t b) {
        if (detail::find_analyser().empty()) return;
        const std::size_t apart = n_ / 2;
        placed(misleading_.kernel("swap_if_odd"))(Range(n_).group(32), arrays_[a],
                                                  split(arrays_[b]), apart);
        for (std::size_t i = 0; i < apart; ++i) {
            if (model_[a][i] % 2 == 1) std::swap(model_[b][i], model_[b][i + apart]);
        }
    }

    void plain(std::size_t a, std::size_t /*unused*/) {
        Words y(n_, word());
        Words expected = y;
        kernel("axpy")(Range(n_).group(32), 5, split(arrays_[a]), split(y));
        for (std::size_t i = 0; i < n_; ++i) expected[i] += 5 * model_[a][i];
        ASSERT_TRUE(y == expected);
    }

    void read(std::size_t a, std::size_t /*unused*/) {
        const Span s = any_span();
        ASSERT_TRUE(std::ranges::equal(arrays_[a].read(s.first, s.size),
                                       std::span(model_[a]).subspan(s.first, s.size)));
    }

    void write(std::size_t a, std::size_t /*unused*/) {
        const Span s = any_span();
        const bool keeps = below(2) == 0;
        const std::uint32_t value = word();
        const auto view =
            keeps ? arrays_[a].write(s.first, s.size) : arrays_[a].overwrite(s.first, s.size);
        for (std::size_t i = 0; i < s.size; i += keeps ? 3 : 1)
            view[i] = model_[a][s.first + i] = value;
    }

    void fill(std::size_t a, std::size_t /*unused*/) {
        const Span s = any_span();
        const std::uint32_t value = below(2) == 0 ? 0 : word();
        arrays_[a].fill(value, s.first, s.size);
        std::ranges::fill(std::span(model_[a]).subspan(s.first, s.size), value);
    }

    void copy(std::size_t a, std::size_t b) {
        const Span s = any_span();
        const std::size_t to = below(n_ - s.size + 1);
        if (to >= s.end() || to + s.size <= s.first) b = a;
        arrays_[b].copy_from(arrays_[a], s.first, to, s.size);
        std::copy_n(model_[a].data() + s.first, s.size, model_[b].data() + to);
    }

    void rearrange(std::size_t a, std::size_t b) {
        const Span s = any_span();
        if (style_ != Style::slices)
            arrays_[a].prefetch(runtime_.devices()[below(runtime_.devices().size())], s.first,
                                s.size);
        arrays_[b].set_zero_copy(below(3) == 0);
        if (b == 2 || below(2) == 0) return;
        EXPECT_THROW(arrays_[b].resize(std::uint64_t{1} << 46), Error);
        arrays_[b].resize(s.end());
        arrays_[b].resize(n_);
        model_[b].resize(s.end());
        model_[b].resize(n_);
    }

    const Runtime& runtime_;
    const Program& program_;
    const Program& misleading_;
    std::size_t n_;
    Style style_;
    std::mt19937 random_;
    std::array<Words, count> model_;
    Words wrapped_;
    std::vector<Event> guarded_launches_;
    std::array<Array<std::uint32_t>, count> arrays_;
};

/// As in a loop that has run for long, a launch is then analysed only where it must be.
void spend_analysis_budgets(const Runtime& runtime, const Program& program) {
    for (const std::string& name : program.kernel_names()) {
        const Kernel kernel = program.kernel(name);
        const auto guard = core_of(runtime).scheduler.lock();
        auto& speeds = detail::KernelSpeeds::of(*detail::Internals::handle(kernel)->state);
        while (speeds.try_to_afford_analysis()) continue;
    }
}

/// Gives the number of RandomProgram::unanalysed_launches().
std::size_t run_random_programs(const Runtime& runtime, std::size_t length, unsigned programs,
                                Style style = Style::none) {
    const Program kernels = common_kernels(runtime);
    const Program misleading = runtime.compile(
#include "model.cl.inc"
    );
    if (style == Style::loops) {
        spend_analysis_budgets(runtime, kernels);
        spend_analysis_budgets(runtime, misleading);
    }
    const std::size_t wanted = (programs * setting("YOKE_MODEL_PERCENT", 100) + 99) / 100;
    std::size_t unanalysed = 0;
    for (unsigned seed = 0; seed < wanted && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        RandomProgram program(runtime, kernels, misleading, length, style, seed);
        for (int step = 0; step < 40; ++step) program.step();
        program.check_all();
        runtime.wait();
        unanalysed += program.unanalysed_launches();
    }
    return unanalysed;
}

TEST(Model, TwoDevicesWithFixedShares) {
    run_random_programs(separate({1, 2}), 3200, 30);
}

TEST(Model, ThreeDevicesWithFixedShares) {
    run_random_programs(separate({3, 1, 2}), 6400, 30);
}

TEST(Model, ThreeBalancedDevices) {
    run_random_programs(balanced(3), 6400, 30);
}

TEST(Model, BalancedDevicesInPlace) {
    run_random_programs(balanced(2, true), 6400, 20);
}

TEST(Model, RepeatedLaunchesOnOneTwoAndSixteenQueues) {
    for (const std::size_t queues : {1, 2, 16}) {
        const auto spy = std::make_shared<Spy>();
        spy->seconds = queues == 2 ? 1e-6 : 1e-4;
        const Devices devices{spied(strongest(), spy), spied(cpu(), spy)};
        std::atomic<int> commands = 0;
        spy->before_submit = [&](const detail::Command&) { ++commands; };
        run_random_programs(
            Runtime(devices,
                    {.shares = std::vector<double>(), .zero_copy = false, .queues = queues}),
            640, 40, Style::repeats);
        EXPECT_LT(spy->tracked, commands);
    }
}

TEST(Model, ShortLaunchesWithChangingScalarsAndRanges) {
    for (const bool zero_copy : {false, true}) {
        const auto spy = std::make_shared<Spy>();
        spy->seconds = 1e-6;
        // Idle work-groups are then dropped at the start of a range too.
        spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
            driver.compiles_per_group_size = false;
        };
        const Runtime runtime({spied(strongest(), spy), spied(cpu(), spy)},
                              {.shares = std::vector<double>(), .zero_copy = zero_copy});
        EXPECT_GT(run_random_programs(runtime, 640, 10, Style::loops), 0);
    }
}

TEST(Model, ShortLaunchesOnADeviceThatRefusesSomeOfThem) {
    const auto spy = std::make_shared<Spy>();
    spy->seconds = 1e-6;
    // A command that a batch refuses is tried again by itself, so two in a row are refused.
    std::atomic<int> kernels = 0;
    spy->before_submit = [&](const detail::Command& command) {
        if (std::holds_alternative<detail::Run>(command) && ++kernels % 90 >= 88)
            throw DeviceError("the spy refused a kernel", -5);
    };
    const Runtime runtime({spied(cpu(), spy), spied(cpu())},
                          {.shares = std::vector<double>(), .zero_copy = false});
    EXPECT_GT(run_random_programs(runtime, 640, 10, Style::loops), 0);
    EXPECT_GT(total(runtime.report(), &DeviceReport::redone), 0);
}

TEST(Model, DevicesThatHoldLittleEvictAndStream) {
    constexpr std::size_t length = 32000;
    const auto run = [](std::vector<double> shares, std::uint64_t limit, Style style) {
        const auto spy = std::make_shared<Spy>();
        const Devices devices{spied(strongest(), spy), spied(cpu())};
        run_random_programs(
            Runtime(devices,
                    {.shares = std::move(shares), .zero_copy = false, .memory_limit = limit}),
            length, 8, style);
        EXPECT_LE(spy->peak_bytes, limit);
    };
    run({2, 1}, 9 * length, Style::none);
    run({}, 9 * length, Style::repeats);
    run({2, 1}, 3 * length, Style::slices);
    run({}, 3 * length, Style::slices);
}

TEST(Model, LargeArraysAreChunkedStagedAndPinned) {
    const auto discrete = std::make_shared<Spy>();
    discrete->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.wants_pinning = true;
    };
    const Devices devices{spied(strongest(), discrete), spied(cpu())};
    run_random_programs(Runtime(devices, {.shares = {{3, 1}}, .zero_copy = false}), 3 << 19, 2);
    run_random_programs(Runtime(devices, {.shares = std::vector<double>(), .zero_copy = false}),
                        3 << 19, 2);
    EXPECT_EQ(discrete->live_buffers, 0);
}

}  // namespace
}  // namespace yoke::test::model_test
