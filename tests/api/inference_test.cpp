// What users see of inference. Its reach and its soundness are tested in tests/infer.

#include <filesystem>

#include "infer/analyser.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::inference_test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::uint32_t>;

constexpr const char* source =
#include "inference.cl.inc"
    ;

class Inference : public testing::Test {
protected:
    void SetUp() override {
        if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    }

    Runtime rt = separate({1, 1});
    Program common = common_kernels(rt);
    Program program = rt.compile(source);
};

TEST_F(Inference, MovesOnlySlicesAndNeverUploadsAPureOutput) {
    Words y(4096, 9);
    const Report report =
        common.kernel("scale")(Range(4096), 2, iota<std::uint32_t>(4096), y, 4000).report();
    EXPECT_THAT(each(report, &DeviceReport::uploaded), ElementsAre(4 * 2048, 4 * 1952));
    EXPECT_THAT(each(report, &DeviceReport::downloaded), ElementsAre(4 * 2048, 4 * 1952));
    EXPECT_THAT(std::span(y).subspan(3999, 2), ElementsAre(7999, 9));
    EXPECT_THAT(report.arguments, ElementsAre(FieldsAre("x", "reads [id0]", true),
                                              FieldsAre("y", "overwrites [id0]", true)));
}

TEST_F(Inference, FindsAHalo) {
    const Kernel cross = common.kernel("cross2d");
    const auto a = rt.array(Words(std::size_t{32} * 64, 1));
    const auto b = rt.array<std::uint32_t>(a.size());
    cross(Range(32, 64), a, b, 32, 64);
    const Report report = cross(Range(32, 64), b, a, 32, 64).report();
    EXPECT_THAT(each(report, &DeviceReport::uploaded), Each(4 * 32));
    EXPECT_EQ(report.arguments[0].footprint, "reads 96 elements from [32*id1 - 32]");
    EXPECT_THAT(a.to_vector(), Each(256));
}

TEST_F(Inference, ColumnsMoveAsRectanglesWhetherInferredOrDeclared) {
    const std::size_t w = 200;
    const std::size_t h = 30;
    const Words x = iota<std::uint32_t>(w * h);
    Words expected = x;
    for (std::size_t i = w; i < x.size(); ++i) expected[i] += expected[i - w];
    const Stride column{.rows = h, .pitch = w};
    for (const bool declared : {false, true}) {
        Words y(x.size());
        const Report report =
            program
                .kernel("running_sums")(Range(w).group(10), declared ? strided(x, column) : x,
                                        declared ? overwrite(strided(y, column)) : y, w, h)
                .report();
        EXPECT_EQ(y, expected);
        EXPECT_THAT(each(report, &DeviceReport::downloaded), Each(4 * w * h / 2));
        EXPECT_LE(total(report, &DeviceReport::uploaded), 2 * 4 * w * h);
    }
}

TEST_F(Inference, AStrideMayRunBackwards) {
    const Kernel backwards = program.kernel("backwards");
    const Words x = iota<std::uint32_t>(3000);
    Words y(3000);
    const Event done = backwards(Range(3000), x, strided(y, {.offset = 2999, .stride = -1}), 3000);
    EXPECT_THAT(each(done.report(), &DeviceReport::items), Each(Gt(0)));
    EXPECT_EQ(y, Words(x.rbegin(), x.rend()));
    EXPECT_THAT(
        [&] { backwards(Range(3000), x, strided(y, {.offset = 2998, .stride = -1}), 3000); },
        refuses("too short", "element -1"));
}

TEST_F(Inference, AtomicsBecomeReductions) {
    Words any{1U << 20};
    Words all{0xFFFFFF};
    std::vector<int> least{0};
    const Report report =
        program.kernel("masks")(Range(256), iota<std::uint32_t>(256, 512), any, all, least)
            .report();
    EXPECT_THAT(each(report, &DeviceReport::items), Each(128));
    EXPECT_EQ(any[0], (1U << 20) + 767);
    EXPECT_EQ(all[0], 512U);
    EXPECT_EQ(least[0], -767);
}

TEST_F(Inference, FollowsTheScalarsOfEachLaunch) {
    const Kernel smear = program.kernel("smear");
    const auto y = rt.array<std::uint32_t>(512);
    const auto on_second = [&](int by) {
        return smear(Range(256), y, by).report().devices[1].items;
    };
    EXPECT_EQ(on_second(0), 128U);
    EXPECT_EQ(on_second(256), 128U);
    EXPECT_EQ(on_second(255), 0U);
    EXPECT_EQ(on_second(0), 128U);
}

TEST_F(Inference, StopsFollowingAValueThatOnlyScattersReads) {
    const Kernel shuffle = program.kernel("shuffle_by");
    const auto x = rt.array(iota<std::uint32_t>(251));
    const auto y = rt.array<std::uint32_t>(1024);
    const Range range = Range(1024).group(64);
    const auto analysis = [&](std::uint32_t by) {
        const Report report = shuffle(range, x, y, by).report();
        const auto got = y.read();
        for (std::uint32_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i], i * by % 251);
        EXPECT_THAT(each(report, &DeviceReport::items), Each(512));
        // A report tells of the launch's own value.
        EXPECT_EQ(report.arguments[0].footprint == "reads [0]", by % 251 == 0);
        return core_of(rt)
            .launcher.prepare(bound_launch(shuffle, range, {x, y, by}), detail::Scrutiny::analysed)
            .launch->analysis;
    };
    const auto first = analysis(0);
    EXPECT_NE(analysis(7), first);
    const auto for_any = analysis(11);
    EXPECT_EQ(analysis(13), for_any);
    // By itself, this one would read only the first element.
    EXPECT_EQ(analysis(251), for_any);
}

TEST_F(Inference, KeepsFollowingAValueThatSlidesReads) {
    const Kernel window = program.kernel("window");
    const Words x = iota<std::uint32_t>(300);
    Words y(256);
    for (int from = 0; from <= 44; from += 11) {
        const Report report = window(Range(256), x, y, from).report();
        EXPECT_THAT(each(report, &DeviceReport::uploaded), Each(4 * 128));
        EXPECT_EQ(y.back(), 255U + from);
    }
    EXPECT_THAT([&] { window(Range(256), x, y, 45); }, refuses("reads index 300"));
}

TEST_F(Inference, ASplitIsAdvisedOnlyWhereTheSourceSpeaksForIt) {
    const Range range = Range(256).group(16);
    // These slots would not keep the items apart, so reading them helps no kernel.
    Words slots(256);
    slots[15] = 4;
    const auto reason = [&](const char* kernel, std::size_t length, auto... scalars) {
        return program.kernel(kernel)(range, slots, rt.array<std::uint32_t>(length), scalars...)
            .report()
            .reason;
    };
    EXPECT_THAT(reason("scatter", 256), AllOf(HasSubstr("<source>:2"), Not(HasSubstr("declare"))));
    EXPECT_THAT(reason("slot_in_planes", 1024, 1), Not(HasSubstr("declare")));
    EXPECT_THAT(reason("swap_with_next", 512, 256), Not(HasSubstr("declare")));
    EXPECT_THAT(reason("slot_in_own_row", 1024), HasSubstr("declare split(y, 4)"));
}

TEST_F(Inference, ADeclarationThatOnlyDataCouldBreakIsTrusted) {
    Words slots(256);
    Words expected(1024);
    for (std::size_t i = 0; i < 256; ++i) expected[4 * i + (slots[i] = i % 4)] = 1;
    Words y(1024);
    const Event done = program.kernel("slot_in_own_row")(Range(256), slots, split(y, 4));
    EXPECT_THAT(each(done.report(), &DeviceReport::items), Each(128));
    EXPECT_EQ(y, expected);

    // The clamp's limits are addresses far outside the margin, which no item reaches.
    Words near(256);
    const Report report =
        program
            .kernel("clamped_shift")(Range(256).group(16), slots, halo(expected, 1, 4), near, 1024)
            .report();
    EXPECT_FALSE(report.arguments[1].inferred) << report;
    for (std::size_t i = 0; i < 256; ++i) EXPECT_EQ(near[i], 1U);
}

TEST_F(Inference, ADeclarationThatIdsLeaveBehindADataGuardIsSetAside) {
    constexpr std::uint32_t n = 4096;
    const Range range = Range(n).group(64);
    const Words flags(n, 1);
    const auto run = [&](const char* kernel, std::size_t each_id, std::uint32_t scalar) {
        Words y = iota<std::uint32_t>(each_id * n);
        const Event done = program.kernel(kernel)(range, flags, split(y, each_id), scalar);
        EXPECT_THAT(done.report().arguments[1].footprint, HasSubstr("not as declared")) << kernel;
        return y;
    };
    Words expected = iota<std::uint32_t>(std::size_t{2} * n);
    for (std::size_t i = 0; i < n; ++i) std::swap(expected[2 * i], expected[2 * ((i + 1) % n) + 1]);
    EXPECT_EQ(run("swap_with_next", 2, n), expected);

    // One item in the middle of a group is all that leaves.
    expected = iota<std::uint32_t>(n);
    std::swap(expected[1234], expected[n - 1]);
    EXPECT_EQ(run("swap_one_with_last", 1, 1234), expected);

    Words y(std::size_t{4} * n);
    const Event done = program.kernel("planes_while_set")(range, Words(n, 3), split(y, 4), n);
    EXPECT_THAT(done.report().reason, HasSubstr("shares are fixed"));
    EXPECT_THAT(done.report().arguments[1].footprint, HasSubstr("not as declared"));
    for (std::size_t i = 0; i < y.size(); ++i)
        ASSERT_EQ(y[i], i < std::size_t{3} * n ? 1U : 0U) << i;
}

TEST_F(Inference, ConditionsThatShareTheirPartsTakeBoundedTime) {
    const auto chain = [](const std::string& step, const std::string& end) {
        std::string body = "size_t i = get_global_id(0); float v = x[i]; bool ok = v != 7;\n";
        for (int k = 1; k <= 40; ++k)
            body += "{ int k = " + std::to_string(10 * k) + ";" + step + "}\n";
        return "(global const uint* x, global uint* y) {" + body + end + "}\n";
    };
    const std::string holes = "ok = (ok && v < k) || (ok && v > k);";
    const Program chains = rt.compile(
        "kernel void in_guard" + chain(holes, "if (ok) y[i] = 1;") + "kernel void in_address" +
        chain(holes, "y[ok ? i : 1024] = 1;") + "kernel void in_loop" +
        chain("ok = (ok & (x[i] != k)) & (ok & (i != k));",
              "for (int j = 0; ok & (j < 1); ++j) y[i + j] = 1;"));
    for (const std::string& name : chains.kernel_names()) {
        Words y(1025);
        chains.kernel(name)(Range(1024), iota<std::uint32_t>(1024), y);
        for (std::size_t v = 0; v < 1024; ++v)
            ASSERT_EQ(y[v], v != 7 && (v % 10 != 0 || v == 0 || v > 400)) << name << ' ' << v;
    }
}

TEST_F(Inference, AnAccessThatNoDataCouldKeepInsideIsRefused) {
    const Words places(64);
    Words y(64);
    const Kernel look_up = program.kernel("look_up");
    EXPECT_THAT([&] { look_up(Range(64), Words(), places, y, 0); }, refuses("'table'", "is empty"));
    EXPECT_THAT([&] { look_up(Range(64), Words(8), places, y, 8); },
                refuses("'table'", "has only 8"));
    EXPECT_THAT([&] { program.kernel("scatter")(Range(64), places, rt.array<std::uint32_t>(0)); },
                refuses("'y'", "writes outside", "is empty"));
    look_up(Range(64), Words(9, 5), places, y, 8);
    EXPECT_THAT(y, Each(5));
}

TEST_F(Inference, OnlyAnEmptyArrayIsNull) {
    const Kernel kernel = program.kernel("optional").on("0");
    const auto y = rt.array<std::uint32_t>(64);
    for (int repeat = 0; repeat < 20; ++repeat) {
        kernel(Range(64), rt.array<std::uint32_t>(0), y);
        EXPECT_THAT(y.to_vector(), Each(0));
        kernel(Range(64), rt.array<std::uint32_t>({9}), y);
        EXPECT_THAT(y.to_vector(), Each(9));
    }
}

TEST_F(Inference, AWriteThroughACastConstIsKept) {
    for (const Runtime& runtime :
         {rt,
          Runtime(some_devices(2), {.shares = {{1, 1}}, .zero_copy = false, .analyser = "off"})}) {
        const Kernel sneaky = runtime.compile(source).kernel("sneaky");
        Words x(256, 5);
        sneaky(Range(256), x);
        EXPECT_THAT(x, Each(0));
        const auto array = runtime.array(Words(256, 5));
        EXPECT_THAT(each(sneaky(Range(256), split(array)).report(), &DeviceReport::items),
                    Each(128));
        EXPECT_THAT(array.to_vector(), Each(0));
    }
    const Words constant(256);
    EXPECT_THAT([&] { program.kernel("sneaky")(Range(256), constant); },
                refuses("'x'", "the memory is const", "<source>:21"));
}

TEST_F(Inference, ALaunchThatMustOverrunIsRefusedWithTheIndex) {
    const auto y = rt.array<std::uint32_t>(1000);
    EXPECT_THAT([&] { common.kernel("churn")(Range(1000).group(64).round_up(), y, 1); },
                refuses("'y'", "index 1023", "1000"));
    EXPECT_THAT([&] { program.kernel("smear")(Range(10), y, -1); },
                refuses("<source>:17", "reads index -1"));
    EXPECT_THAT([&] { common.kernel("scale")(Range(2000), 1, y, y, 1001); }, refuses("index 1000"));
}

TEST_F(Inference, ADeclarationThatItDisprovesIsRefused) {
    const auto x = rt.array<std::uint32_t>(256);
    const auto y = rt.array<std::uint32_t>(256);
    const Range range = Range(256).group(16);
    EXPECT_THAT([&] { common.kernel("blur")(range, halo(x, 1), split(y), 256, 2); },
                refuses("'in'", "index 126", "outside"));
    EXPECT_THAT([&] { program.kernel("backwards")(range, x, split(y), 256); },
                refuses("'y'", "writes index"));
    EXPECT_THAT([&] { common.kernel("axpy")(range, 1, x, overwrite(split(y))); },
                refuses("'y'", "old contents"));
}

TEST_F(Inference, ASummaryIsCachedOnDisk) {
    const TempDir dir;
    std::atomic<int> analyses = 0;
    const Options options{.cache_dir = dir.path(), .log = [&](LogLevel, std::string_view line) {
                              if (line.starts_with("analysed")) ++analyses;
                          }};
    for (int run = 0; run < 2; ++run) {
        Words y(8);
        const Kernel smear = Runtime(cpu(), options).compile(source).kernel("smear");
        EXPECT_TRUE(smear(Range(8), y, 0).report().arguments[0].inferred);
    }
    EXPECT_EQ(analyses, 1);
}

std::filesystem::path script(const TempDir& dir, const std::string& name, const std::string& body) {
    auto path = dir.write(name, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
}

TEST(NoAnalyser, LaunchesRunByTheirDeclarationsOrOnOneDeviceAndSaySo) {
    const TempDir dir;
    for (const auto& analyser :
         {std::filesystem::path("off"), dir.path() / "absent", script(dir, "crash", "kill -9 $$"),
          script(dir, "babble", "echo '{\"kernels\": 3'")}) {
        const Runtime rt(some_devices(2), {.shares = {{1, 1}}, .analyser = analyser});
        const Kernel shift = common_kernels(rt).kernel("shift");
        Words y(256);
        const Report report = shift(Range(256), y, y).report();
        EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(256, 0));
        EXPECT_THAT(report.reason, AllOf(HasSubstr("no footprint"), HasSubstr("the analyser")));
        EXPECT_THAT(to_string(report), Not(HasSubstr("declared")));
        EXPECT_THAT(each(shift(Range(256), split(y), split(y)).report(), &DeviceReport::items),
                    Each(128));
        EXPECT_THAT(y, Each(2));
    }
}

TEST(NoAnalyser, AConstPointerThatIsOnlyIndexedIsOnlyRead) {
    const Runtime rt(some_devices(2), {.shares = {{1, 1}}, .zero_copy = false, .analyser = "off"});
    Words table = iota<std::uint32_t>(256);
    Words y(256, 7);
    const Report report =
        common_kernels(rt).kernel("gather")(Range(256), table, 256, split(y)).report();
    EXPECT_THAT(each(report, &DeviceReport::downloaded), Each(4 * 128));
    EXPECT_EQ(y, iota<std::uint32_t>(256, 7));
}

TEST(NoAnalyser, OneThatHangsIsStopped) {
    const TempDir dir;
    EXPECT_THAT(
        [&] {
            (void)detail::run_analyser(script(dir, "hang", "exec sleep 600"),
                                       std::string(1 << 22, ' '), "",
                                       std::chrono::milliseconds(50));
        },
        refuses<Error>("more than 50 ms"));
}

}  // namespace
}  // namespace yoke::test::inference_test
