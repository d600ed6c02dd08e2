#include <filesystem>
#include <fstream>

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::program_test {
namespace {

using testing::ElementsAre;
namespace fs = std::filesystem;

int value_of(const Program& program) {
    std::vector<int> out(1);
    program.kernel("value")(Range(1), out);
    return out[0];
}

constexpr const char* uses_header =
    "#include \"value.h\"\nkernel void value(global int* out) { *out = VALUE; }\n";

/// Builds in a fresh runtime each time, as separate runs of a program would.
class Cache : public testing::Test {
protected:
    int run(const BuildOptions& options = {}) {
        spy = std::make_shared<Spy>();
        const Runtime rt(spied(cpu(), spy), {.shares = {{1}}, .cache_dir = folder});
        return value_of(rt.compile_file(file, options));
    }

    TempDir dir;
    fs::path folder = dir.path() / "cache";
    fs::path header = dir.write("value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n");
    fs::path file = dir.write("noyau été.cl", uses_header);
    std::shared_ptr<Spy> spy;
};

TEST_F(Cache, ServesASecondRunUntilAnIncludeOrADefineChanges) {
    EXPECT_EQ(run(), 1);
    EXPECT_EQ(spy->builds, 1);
    EXPECT_EQ(run(), 1);
    EXPECT_EQ(spy->builds, 0);
    EXPECT_EQ(run({.defines = {{"VALUE", "2 + 1"}}}), 3);
    std::ofstream(header) << "#define VALUE 4\n";
    EXPECT_EQ(run(), 4);
}

TEST_F(Cache, AFaultCostsOnlyABuild) {
    EXPECT_EQ(run(), 1);
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
    }
    EXPECT_EQ(run(), 1);
    EXPECT_EQ(spy->builds, 1);
    folder = file / "under a file";
    EXPECT_EQ(run(), 1);
}

TEST(Program, ABuildErrorGivesTheUsersFileAndLineForEachDevice) {
    const TempDir dir;
    const auto header = dir.write("value.h", "\n\nint broken(void) { return undeclared; }\n");
    const Runtime rt(Devices::all(), {.shares = std::vector<double>()});
    const auto compile = [&](const Runtime& on) {
        (void)on.compile(uses_header, {.include_dirs = {dir.path()}});
    };
    for (const Device& device : rt.devices()) {
        EXPECT_THAT([&] { compile(rt); }, refuses<BuildError>(device.name()));
        EXPECT_THAT([&] { compile(Runtime(device)); },
                    refuses<BuildError>(header.string() + ":3", "undeclared"));
    }
    EXPECT_THAT([&] { (void)rt.compile_file(dir.path() / "absent.cl"); },
                refuses<BuildError>("absent.cl"));
    EXPECT_THAT([&] { (void)rt.compile("kernel void k(int n) {}", {.flags = "-no-such-flag"}); },
                refuses<BuildError>("-no-such-flag"));
    EXPECT_FALSE(common_kernels(rt).kernel_names().empty());
}

TEST(Program, ImagesAndSamplersAreKnownThroughTypedefs) {
    const Runtime rt = separate({1});
    const Program program = rt.compile(R"(
        typedef image2d_t photo_t;
        typedef sampler_t how_t;
        kernel void picture(photo_t photo, how_t how, global int* out) { *out = get_image_width(photo); }
        kernel void sampled(sampler_t how) {}
        kernel void value(global int* out) { *out = 5; })");
    EXPECT_THAT(program.kernel_names(), ElementsAre("picture", "sampled", "value"));
    std::vector<int> width(1);
    program.kernel("picture")(Range(1), rt.image({7, 3}, rgba8), Sampler{}, width);
    EXPECT_THAT(width, ElementsAre(7));
    EXPECT_THAT([&] { (void)program.kernel("valeu"); },
                refuses("'valeu'", "picture, sampled, value"));
    EXPECT_EQ(value_of(program), 5);
}

constexpr const char* enqueues = R"(
    void spawn(void) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }
    kernel void parent(global int* out) { spawn(); }
    kernel void value(global int* out) { *out = 5; })";

TEST(Program, ADeviceSideEnqueueThatDoesNotBuildIsExplained) {
    const Runtime rt(cpu());
    EXPECT_THAT([&] { (void)rt.compile(enqueues); },
                refuses<BuildError>("kernel 'parent'", "device-side enqueue is not supported",
                                    "from the host", "Sequence"));
    EXPECT_THAT(
        [&] {
            (void)rt.compile("#define K(name) kernel void name(int n)\nK(k) { enqueue_kernel(); }");
        },
        refuses<BuildError>("device-side enqueue is not supported"));
}

TEST(Program, ADeviceSideEnqueueThatBuildsIsRefusedAndOtherKernelsStillRun) {
    const std::string as_if_supported =
        "#ifndef enqueue_kernel\n#define enqueue_kernel(...)\n#endif";
    const Program program = separate({1}).compile(as_if_supported + enqueues);
    EXPECT_THAT([&] { (void)program.kernel("parent"); },
                refuses("kernel 'parent'", "device-side enqueue is not supported", "Sequence"));
    EXPECT_EQ(value_of(program), 5);
}

TEST(Program, ADeviceSideEnqueueThatIsNotCompiledChangesNothing) {
    const Program program = separate({1}).compile(R"(
        kernel void value(global int* out) {
        #ifdef NESTED
            enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{});
        #endif
            *out = sizeof("enqueue_kernel");  // enqueue_kernel()
        })");
    EXPECT_EQ(value_of(program), 15);
}

TEST(Program, WithNoKernelsBuilds) {
    EXPECT_TRUE(separate({1}).compile("").kernel_names().empty());
}

TEST(Program, IsNotRebuiltForANewRange) {
    const auto spy = std::make_shared<Spy>();
    const Runtime rt({spied(cpu(), spy), cpu()}, {.shares = {{1, 1}}, .zero_copy = true});
    const Program program = rt.compile(R"(
        kernel void plain(global uint* y) { y[get_global_id(0)] = 1; }
        kernel void group(global uint* y) { y[get_global_id(0)] = get_group_id(0); }
        kernel void sized(global uint* y) { y[get_global_id(0)] = get_global_size(0); })");
    const auto builds_for = [&](const Kernel& kernel, std::uint32_t last_of_96) {
        const int before = spy->builds + spy->loads;
        std::vector<std::uint32_t> y(96);
        for (const int n : {64, 96, 64, 96}) kernel(Range(n).group(8), split(y, 1));
        EXPECT_EQ(y.back(), last_of_96);
        return spy->builds + spy->loads - before;
    };
    EXPECT_EQ(builds_for(program.kernel("sized").on("0"), 96), 0);
    EXPECT_EQ(builds_for(program.kernel("plain"), 1), 0);
    EXPECT_EQ(builds_for(program.kernel("group"), 11), 1);
    EXPECT_EQ(builds_for(program.kernel("sized"), 96), 1);

    const int before = spy->builds + spy->loads;
    std::vector<std::uint32_t> y(96);
    for (int offset = 1; offset <= 32; ++offset) {
        program.kernel("group")(Range(64).group(8).offset(offset), split(y, 1));
        ASSERT_EQ(y[offset + 63], 7U);
    }
    EXPECT_EQ(spy->builds + spy->loads - before, 0);
}

TEST(Program, AKernelWithNoParametersRunsOnEveryDevice) {
    for (const Device& device : devices_under_test()) {
        const Kernel idle = Runtime(device).compile("kernel void idle() {}").kernel("idle");
        EXPECT_EQ(idle(Range(4)).report().devices[0].items, 4U) << device.name();
    }
}

}  // namespace
}  // namespace yoke::test::program_test
