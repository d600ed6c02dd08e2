// Adding a device changes no answer, and breaks no program.

#include "drivers/fixture.hpp"

namespace yoke::test::agreement {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Agreement = Simulated;

constexpr std::size_t n = 256;

TEST_F(Agreement, OnlyDevicesThatComputeTheSameShareALaunch) {
    SimulatedDriver gpu = intel_gpu();
    gpu.predefined = "#define cl_intel_simulated\n";
    gpu.sub_group_size = 16;
    const Runtime rt = runtime_on({gpu, {.sub_group_size = 64}});
    const Program program = rt.compile(
#include "portable.cl.inc"
    );
    const auto y = rt.array<float>(n);
    const auto expect_alone = [&](const Event& done, std::size_t device, float value,
                                  const char* why) {
        const Report report = done.report();
        EXPECT_EQ(report.devices[device].items, n) << report;
        EXPECT_THAT(report.reason, HasSubstr("cannot run on " + rt.devices()[1 - device].name()));
        EXPECT_THAT(report.reason, HasSubstr(why));
        EXPECT_THAT(y.to_vector(), Each(value)) << report;
    };
    EXPECT_THAT(items(program.kernel("floats_only")(Range(n), 4, split(y))),
                ElementsAre(n / 2, n / 2));
    EXPECT_THAT(y.to_vector(), Each(2));

    expect_alone(program.kernel("by_typedef")(Range(n), 1e9, split(y)), 1, 1, "#if");
    program.kernel("by_typedef").on("iris")(Range(n), 1e9, split(y));
    EXPECT_THAT(y.to_vector(), Each(0));
    expect_alone(program.kernel("by_constant")(Range(n), 1e9, split(y)), 1, 1, "doubles");
    expect_alone(program.kernel("by_extension")(Range(n), split(y)), 1, 3, "#if");
    expect_alone(program.kernel("by_sub_group")(Range(n).group(64), split(y)), 1, 64,
                 "sub-group size is 16, not 64");
    expect_alone(program.kernel("only_without_doubles")(Range(n), split(y)), 0, 1,
                 "no such kernel");

    for (const char* name : {"by_parameter", "only_with_doubles"}) {
        std::vector<double> doubles(n);
        const Report report = program.kernel(name)(Range(n), doubles).report();
        EXPECT_THAT(doubles, Each(1)) << name;
        EXPECT_THAT(report.reason, HasSubstr("cannot run on Iris"));
#ifdef YOKE_HAS_ANALYSER
        EXPECT_TRUE(report.arguments.at(0).inferred) << report;
#endif
    }

    // A fold keeps to the devices of its steps.
    Sequence steps;
    steps.add(program.kernel("floats_only"), Range(n), 4, y)
        .add(program.kernel("by_typedef"), Range(n), 1e9, y);
    steps.run(4);
    EXPECT_THAT(y.to_vector(), Each(1));
}

TEST_F(Agreement, EqualSubGroupsShareALaunchButADriversMacroDoesNot) {
    SimulatedDriver gpu = amd_gpu();
    gpu.is_discrete = false;
    gpu.sub_group_size = 64;
    gpu.predefined = "#define __AMDGCN_WAVEFRONT_SIZE 64\n";
    const Runtime rt = runtime_on(
        {gpu, {.sub_group_size = 64, .predefined = "#define __AMDGCN_WAVEFRONT_SIZE 1\n"}});
    const Program program = rt.compile(R"(
        kernel void lanes(global int* y) { y[get_global_id(0)] = sub_group_reduce_add(1); }
        kernel void wave(global int* y) { y[get_global_id(0)] = __AMDGCN_WAVEFRONT_SIZE; })");
    const auto y = rt.array<int>(n);
    EXPECT_THAT(items(program.kernel("lanes")(Range(n).group(64), split(y))),
                ElementsAre(n / 2, n / 2));
    EXPECT_THAT(y.to_vector(), Each(64));
    y.fill(0);
    EXPECT_THAT(program.kernel("wave")(Range(n), split(y)).report().reason, HasSubstr("macro"));
    EXPECT_THAT(y.to_vector(), testing::AnyOf(Each(64), Each(1)));
}

TEST_F(Agreement, ADeviceThatCannotBuildCostsTheOthersNothing) {
    const Runtime rt = runtime_on({intel_gpu(), {}});
    std::vector<double> y(n);
    const Report report = rt.compile(R"(
        #ifndef cl_khr_fp64
        #error "it needs doubles"
        #endif
        kernel void k(global double* y) { y[get_global_id(0)] = 0.1; })")
                              .kernel("k")(Range(n), y)
                              .report();
    EXPECT_THAT(y, Each(0.1));
    EXPECT_THAT(report.reason, HasSubstr("it needs doubles"));
#ifdef YOKE_HAS_ANALYSER
    EXPECT_THAT(report.reason, Not(HasSubstr("nothing is inferred")));
#endif
}

TEST_F(Agreement, ACompilerThatAbortsOnAssemblyIsNotGivenAny) {
    SimulatedDriver gpu = amd_gpu();
    // The card drops it, since the real PoCL below may be one that aborts.
    gpu.predefined = "#define ON_THE_CARD\n#define __asm__(...)\n";
    const Runtime rt = runtime_on({{.version = "5.0"}, gpu});
    const auto y = rt.array<int>(n);
    const Event done =
        rt.compile(R"(kernel void k(global int* y) { __asm__(""); })").kernel("k")(Range(n), y);
    EXPECT_THAT(items(done), ElementsAre(0, n));
    EXPECT_THAT(done.report().reason, HasSubstr("ends the process on inline assembly"));
    EXPECT_TRUE(driver(0).sources.empty());

    const Program guarded = rt.compile(R"(
        kernel void k(global int* y) {
        #ifdef ON_THE_CARD
            __asm__("");
        #endif
            y[get_global_id(0)] = 7;
        })");
    EXPECT_THAT(items(guarded.kernel("k").on("0")(Range(n), y)), ElementsAre(n, 0));
    EXPECT_THAT(y.to_vector(), Each(7));
}

#ifdef YOKE_HAS_ANALYSER
TEST_F(Agreement, AVendorsBranchSharesALaunchIfItCompilesToTheSame) {
    SimulatedDriver gpu = amd_gpu();
    // The real PoCL below cannot run the card's assembly.
    gpu.predefined = "#define ON_THE_CARD\n#define __asm__(...) n = popcount(v)\n";
    const Runtime rt = runtime_on({{.version = "5.0"}, gpu});
    const Program program = rt.compile(R"(
        #ifdef ON_THE_CARD
        #define COUNT(op) uint n, v = y[i]; __asm__(op " %0, %1;" : "=r"(n) : "r"(v)); y[i] = n
        #else
        #define COUNT(op) uint v = y[i]; uint n = popcount(v); y[i] = n
        #endif
        #define KERNEL(name, ...) \
            kernel void name(global uint* y) { size_t i = get_global_id(0); __VA_ARGS__; }
        KERNEL(same, COUNT("popc.b32"))
        KERNEL(other, COUNT("brev.b32"))
        KERNEL(beside, y[i] += 1))");
    const auto y = rt.array(std::vector<std::uint32_t>(n, 0x1f0));
    EXPECT_THAT(items(program.kernel("same")(Range(n), y)), ElementsAre(n / 2, n / 2));
    EXPECT_THAT(items(program.kernel("beside")(Range(n), y)), ElementsAre(n / 2, n / 2));
    EXPECT_THAT(y.to_vector(), Each(6));
    EXPECT_THAT(program.kernel("other")(Range(n), y).report().reason, HasSubstr("#if"));
}
#endif

TEST_F(Agreement, EachDeviceThatCanRoundCorrectlyDoes) {
    SimulatedDriver gpu = intel_gpu();
    gpu.rounds_correctly = false;
    const Runtime rt = runtime_on({gpu, {}});
    std::vector<float> x(n, 1);
    for_each(rt, x, [](auto& v) { v = v / 4.0F; });
    EXPECT_THAT(x, Each(0.25F));
    EXPECT_THAT(driver(0).flags.at(0), Not(HasSubstr("correctly-rounded")));
    EXPECT_THAT(driver(1).flags.at(0), HasSubstr("-cl-fp32-correctly-rounded-divide-sqrt"));
}

}  // namespace
}  // namespace yoke::test::agreement
