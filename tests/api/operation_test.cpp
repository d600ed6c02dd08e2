// What the core offers beyond the public API: dependencies, user jobs, copies of boxes, slices and
// merge policies.

#include <cstring>
#include <deque>
#include <random>

#include "infer/analyser.hpp"
#include "memory/copying.hpp"
#include "runtime/array_commands.hpp"
#include "runtime/launching.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test::operation_test {
namespace {

using detail::Box;
using detail::Job;
using detail::JobPtr;
using testing::Each;
using Jobs = std::vector<JobPtr>;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t n = 256;
const Range all = Range(n).group(32);
constexpr Box whole_box{0, 4 * n};

class Operations : public testing::Test {
protected:
    Operations() {
        spy->before_submit = [this](const detail::Command& command) {
            if (std::holds_alternative<detail::Run>(command) && runs_to_refuse-- > 0)
                throw DeviceError("the spy refused a kernel", -5);
        };
    }

    [[nodiscard]] Event event(JobPtr job) const {
        return detail::Internals::event(detail::Internals::shared_core(rt), std::move(job));
    }
    JobPtr launch(const detail::BoundLaunch& bound, Jobs dependencies = {}) {
        return detail::launch_kernel(core, bound, std::move(dependencies));
    }
    JobPtr increment(const Array<std::uint32_t>& array, Jobs dependencies = {}) {
        return launch(bound_launch(shift, all, {array, array}), std::move(dependencies));
    }

    JobPtr copy_in(const void* from, std::uint64_t pitch, const AnyArray& to, const Box& box,
                   Jobs dependencies = {}) {
        return detail::write_box(core, state_of(to), {box}, static_cast<const std::byte*>(from),
                                 {{0, box.width, box.rows, pitch}}, std::move(dependencies));
    }
    JobPtr copy_out(const AnyArray& from, const Box& box, void* to, std::uint64_t pitch,
                    Jobs dependencies = {}) {
        return detail::read_box(core, state_of(from), {box}, static_cast<std::byte*>(to),
                                {{0, box.width, box.rows, pitch}}, std::move(dependencies));
    }
    /// It does nothing but follow them.
    JobPtr marker(Jobs dependencies) {
        const auto guard = core.scheduler.lock();
        return core.scheduler.submit(
            {}, [](Job&) {}, std::move(dependencies));
    }

    JobPtr add_user_job() {
        const auto guard = core.scheduler.lock();
        return core.scheduler.add_user_job();
    }
    void end_user_job(const JobPtr& job, const std::exception_ptr& error = nullptr) {
        const auto guard = core.scheduler.lock();
        core.scheduler.end_user_job(job, error);
    }

    std::atomic<int> runs_to_refuse = 0;
    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime rt{{spied(cpu(), spy), spied(cpu())}, {.shares = {{1, 1}}, .zero_copy = false}};
    detail::Core& core = core_of(rt);
    Program kernels = common_kernels(rt);
    Kernel shift = kernels.kernel("shift");
    Array<std::uint32_t> a = rt.array(Words(n, 10));
    Array<std::uint32_t> b = rt.array(Words(n, 20));
};

using Dependencies = Operations;

TEST_F(Dependencies, HoldBackALaunchOnOtherArrays) {
    BlockingWriter writer(rt, a);
    const JobPtr first = increment(a);
    const JobPtr second = increment(b, {first});
    core.scheduler.flush();
    EXPECT_FALSE(event(second).done());
    EXPECT_EQ(second->tasks.back()->state, detail::Task::State::queued);
    writer.end();
    event(second).wait();
    EXPECT_TRUE(event(first).done());
    EXPECT_THAT(b.to_vector(), Each(21));
}

TEST_F(Dependencies, PassThroughOperationsThatHaveNoTaskToGiveThem) {
    const auto c = rt.array<std::uint32_t>(n);
    const auto empty_launch = [&](const JobPtr& earlier) {
        return launch(bound_launch(shift, Range(0), {c, c}), {earlier});
    };
    const auto array_copy = [&](const JobPtr& earlier) {
        const auto guard = core.scheduler.lock();
        return core.scheduler.submit(
            {{state_of(c), detail::Interval{4, 8}}},
            [&](Job& job) {
                copy(core.transfers, *state_of(c), {0, 4}, *state_of(c), 4, job.tasks);
            },
            {earlier});
    };
    BlockingWriter writer(rt, a);
    Words passed(n);
    const JobPtr out = copy_out(a, whole_box, passed.data(), 0);
    Jobs between{marker({out}), empty_launch(out), array_copy(out)};
    copy_in(passed.data(), 0, b, whole_box, {marker({between[0]})});
    core.scheduler.flush();
    for (const JobPtr& job : between) EXPECT_FALSE(job->tasks.empty() || event(job).done());
    writer.end();
    EXPECT_THAT(b.to_vector(), Each(10));
    rt.wait();
}

TEST_F(Dependencies, AreMetBeforeAPlainVectorIsRead) {
    Words passed(n);
    Words result(n);
    increment(a);
    core.scheduler.flush();
    BlockingWriter writer(rt, a);
    const JobPtr out = copy_out(a, whole_box, passed.data(), 0);
    detail::BoundLaunch bound = bound_launch(shift, all, {});
    detail::bind_arguments(*core.host_pool, *bound.kernel, std::vector<Argument>{passed, result},
                           bound.bindings);
    const auto launching = std::async(std::launch::async, [&] { launch(bound, {out}); });
    launching.wait_for(std::chrono::milliseconds(50));  // It gives a fault the time to show.
    writer.end();
    launching.wait();
    EXPECT_THAT(result, Each(12));
}

using UserJobs = Operations;

TEST_F(UserJobs, HoldBackWhatFollowsThemAndNothingElse) {
    const JobPtr first = add_user_job();
    const JobPtr second = add_user_job();
    Words values(n);
    const JobPtr in = copy_in(values.data(), 0, a, whole_box, {first, second});
    const Event later = shift(all, a, a);
    shift(all, b, b);
    EXPECT_THAT(b.to_vector(), Each(21));
    end_user_job(second);
    event(second).wait();
    EXPECT_FALSE(event(first).done() || event(in).done() || later.done());
    std::ranges::fill(values, 5);
    end_user_job(first);
    EXPECT_THAT(a.to_vector(), Each(6));
    increment(b, {first});
    EXPECT_THAT(b.to_vector(), Each(22));
}

TEST_F(UserJobs, NeverKeepTheirOwnCallerWaitingForRoom) {
    const JobPtr user = add_user_job();
    increment(a, {user});
    for (std::uint32_t i = 0; i < 3000; ++i) {
        a.fill(i);
        b.fill(i);
    }
    end_user_job(user);
    EXPECT_THAT(a.to_vector(), Each(2999));
    EXPECT_THAT(b.to_vector(), Each(2999));
}

TEST_F(UserJobs, ThatFailTakeTheirDependentsWithThem) {
    const JobPtr user = add_user_job();
    Words values(n, 1);
    const JobPtr out = copy_out(a, whole_box, values.data(), 0, {marker({user})});
    end_user_job(user, std::make_exception_ptr(Error("it was called off")));
    for (const JobPtr& job : {user, out, increment(b, {out})})
        EXPECT_THAT([&] { event(job).wait(); }, refuses<Error>("called off"));
    EXPECT_THAT(values, Each(1));
    EXPECT_THAT(a.to_vector(), Each(10));
    EXPECT_THAT([&] { (void)b.read(); }, refuses<Error>("called off"));
}

TEST(UserJob, ThatIsNeverEndedFailsAsItsRuntimeEnds) {
    bool has_run = false;
    JobPtr dependent;
    {
        const Runtime rt(cpu());
        detail::Scheduler& scheduler = core_of(rt).scheduler;
        const auto guard = scheduler.lock();
        dependent = scheduler.submit({}, [&](Job&) { has_run = true; }, {scheduler.add_user_job()});
    }
    EXPECT_FALSE(has_run);
    EXPECT_NE(dependent->first_failure(), nullptr);
}

using BoxCopies = Operations;

TEST_F(BoxCopies, AgreeWithPlainLoopsAmongLaunches) {
    std::mt19937 random(1);
    Words model(n, 10);
    const auto model_bytes = std::as_writable_bytes(std::span(model));
    // Each copy has memory of its own, as none is waited for.
    std::deque<std::vector<std::byte>> given;
    std::deque<std::vector<std::byte>> expected;
    for (int round = 0; round < 200; ++round) {
        Box box{random() % 300, 1 + random() % 40, 1 + random() % 8};
        box.pitch = box.width + random() % 50;
        const std::uint64_t pitch = box.width + random() % 9;
        auto& memory = given.emplace_back(box.rows * pitch);
        std::ranges::generate(memory, [&] { return std::byte(random()); });
        auto& after = expected.emplace_back(memory);
        const bool is_in = random() % 2 == 0;
        for (std::uint64_t i = 0; i < box.size(); ++i) {
            std::byte& in_array =
                model_bytes[box.begin + i / box.width * box.pitch + i % box.width];
            std::byte& in_memory = after[i / box.width * pitch + i % box.width];
            (is_in ? in_array : in_memory) = is_in ? in_memory : in_array;
        }
        is_in ? copy_in(memory.data(), pitch, a, box) : copy_out(a, box, memory.data(), pitch);
        if (random() % 3 != 0) continue;
        increment(a);
        for (std::uint32_t& value : model) ++value;
    }
    EXPECT_EQ(a.to_vector(), model);
    rt.wait();
    EXPECT_TRUE(given == expected);
}

TEST_F(BoxCopies, BehindAFailedLaunchAreRedoneInOrder) {
    increment(b);
    rt.wait();
    BlockingWriter writer(rt, a);
    runs_to_refuse = 1;
    Words passed(n);
    increment(a);
    const JobPtr out = copy_out(a, whole_box, passed.data(), 0);
    copy_in(passed.data(), 0, b, whole_box, {out});
    core.scheduler.flush();
    writer.end();
    EXPECT_THAT(b.to_vector(), Each(11));
    event(out).wait();
    EXPECT_THAT(passed, Each(11));
    EXPECT_GT(total(rt.report(), &DeviceReport::redone), 0);
}

class Slices : public Operations {
protected:
    /// From one slice of `bytes` to another.
    void shift_slices(const Range& range, detail::Interval from, detail::Interval to) {
        detail::BoundLaunch bound = bound_launch(shift, range, {});
        detail::bind_slice(*core.host_pool, *bound.kernel, 0, bytes, from, bound.bindings[0]);
        detail::bind_slice(*core.host_pool, *bound.kernel, 1, bytes, to, bound.bindings[1]);
        launch(bound);
    }

    Array<std::uint8_t> bytes = rt.array(iota<std::uint8_t>(10'001));
};

TEST_F(Slices, OfAnArrayOfAnotherTypeAreReadAndWrittenInTheirPlaces) {
    std::vector<std::uint8_t> expected = iota<std::uint8_t>(10'001);
    for (const auto& [from, to] : {std::pair(0, 5000), {8192, 12}, {5000, 5000}, {4, 8976}}) {
        const auto slice = [](std::uint64_t at) { return detail::Interval{at, at + 4 * n}; };
        shift_slices(all, slice(from), slice(to));
        Words values(n);
        std::memcpy(values.data(), &expected[from], 4 * n);
        for (std::uint32_t& value : values) ++value;
        std::memcpy(&expected[to], values.data(), 4 * n);
    }
    EXPECT_EQ(bytes.to_vector(), expected);
}

TEST_F(Slices, ThatDoNotSuitTheArrayOrTheKernelAreRefused) {
    const auto from = [&](detail::Interval slice) {
        return [this, slice] { shift_slices(all, slice, {4096, 8192}); };
    };
    EXPECT_THAT(from({9000, 10'024}), refuses("9000 to 10024", "10001"));
    EXPECT_THAT(from({2048, 1024}), refuses("2048 to 1024"));
    EXPECT_THAT(from({2, 2 + 4 * n}), refuses("offset"));
    EXPECT_THAT(from({0, 4 * n + 1}), refuses("whole number"));
    if (!detail::find_analyser().empty()) {
        EXPECT_THAT(from({8, 4 * n}), refuses("only 254"));
    }
    EXPECT_EQ(bytes.to_vector(), iota<std::uint8_t>(10'001));
}

}  // namespace
}  // namespace yoke::test::operation_test
