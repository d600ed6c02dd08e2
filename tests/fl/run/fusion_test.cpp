#include <mutex>
#include <set>

#include <fmt/core.h>

#include "fixture.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::size_t count(const std::string& text, std::string_view part) {
    std::size_t found = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++found;
    return found;
}

std::string loop(int steps, std::string_view body) {
    return fmt::format(
        "--define texture noise: rnd\nMain:\n gdef i 0\n jmp Step\nStep:\n{}\n inc i\n blt i {} "
        "Step\n",
        body, steps);
}

TEST_F(FlRun, MasksJumpsAndArgumentsFuseIntoOneKernelWithNoDeadSteps) {
    (void)run(
        "Main:\n urnd\n point2d 0.5 0.5 0.3\n jmp Cover\n setactive 0 1\n Add_t Ramp\n arrange 2 1 "
        "0\n Flip\n"
        "Cover:\n rnd\nRamp:\n gradient_v 0 1\n");
    ASSERT_EQ(kernels.size(), 1);
    EXPECT_EQ(launches(), 1);
    EXPECT_THAT(kernels[0], Not(HasSubstr("fl_cone")));
    EXPECT_EQ(count(kernels[0], "fl_mix"), 1);
}

TEST_F(FlRun, ARunOfNumericStepsIsOneTableForEachChannel) {
    const fl::Image before = run("Main:\n rnd\n").image();
    const fl::Image after =
        run("Main:\n rnd\n gdef i 0\n jmp Step\nStep:\n invert\n inc i\n blt i 10001 Step\n")
            .image();
    EXPECT_EQ(count(kernels.back(), "tables["), 4);
    for (std::size_t i = 0; i < before.rgba.size(); ++i)
        ASSERT_EQ(after.rgba[i], 255 - before.rgba[i]);
}

TEST_F(FlRun, NumbersSeedsAndSizesCostNoBuild) {
    const auto script = [](double a, int n) {
        return fmt::format(
            "--define array points: rnd {1}\n--define texture t: urnd\nMain:\n Set_v {0}\n Mix_tv "
            "t {0}\n perlin {0} {1}\n"
            " blur_xy in {1}\n setactive 0\n worley points {1} {0}\n setactive 1\n Mul_v {0}\n "
            "circle {0} {0} {0} {0}\n",
            a, n);
    };
    const fl::Image first = run(script(0.5, 3)).image();
    const int builds = spy->builds + spy->loads;
    for (const double a : {0.0, 1.0, -2.25}) EXPECT_NE(run(script(a, 7)).image(), first);
    EXPECT_NE(run(script(0.5, 3), {8, 4}, 9).image(), first);
    (void)run(script(0.5, 1), {301, 77}).image();
    EXPECT_EQ(run(script(0.5, 3)).image(), first);
    EXPECT_EQ(spy->builds + spy->loads, builds);
}

TEST(FlOnACpu, EverySizeHasTheSameGroupSize) {
    std::mutex mutex;
    std::set<detail::Sizes> groups;
    const auto spy = std::make_shared<Spy>();
    spy->before_submit = [&](const detail::Command& command) {
        const std::lock_guard lock(mutex);
        if (const auto* run = std::get_if<detail::Run>(&command)) groups.insert(run->tile.group);
    };
    const fl::Runner runner(Runtime(spied(cpu(), spy), {.shares = std::vector<double>()}));
    const auto script = fl::Script::parse("Main:\n setv 1\n blur_xy in 1\n");
    for (const fl::Size size : {fl::Size{2, 2}, {301, 77}, {2100, 64}}) {
        const fl::Image image = runner.run(script, size).image();
        EXPECT_EQ(image.rgba.front(), 255 / 4);
        EXPECT_EQ(image.rgba.back(), 255);
    }
    EXPECT_EQ(groups.size(), 1);
}

TEST_F(FlRun, ALongLoopMakesAFewSmallKernelsAndKeepsMemoryLevel) {
    const fl::Size size{128, 128};
    const fl::Result result = run(loop(10'000, " add noise"), size);
    const fl::Image image = result.image();
    EXPECT_LE(kernels.size(), 4);
    for (const std::string& kernel : kernels) EXPECT_LT(count(kernel, "\n"), 200);
    EXPECT_LE(spy->peak_bytes, 5 * size.bytes() + (256 << 10));
    const fl::Image noise = result.texture("noise");
    for (std::size_t i = 0; i < image.rgba.size(); ++i)
        ASSERT_EQ(image.rgba[i], noise.rgba[i] * 10'000 % 256);
}

TEST_F(FlRun, ALoopThatComputesFromAGrowingTextureRepeatsItsKernels) {
    const std::string add_copy =
        " setactive in 0 1 2 3\n add noise\n setactive sum 0 1 2 3\n add Copy";
    const std::string copy = "--define texture sum: empty\nCopy:\n set in\n invert\n";
    runner.add_kernel_source(
        "kernel void keep(global uchar* image, int3 size, int channels, float top, "
        "global uchar* enabled) {}");
    for (const char* needs_memory : {" smooth 0\n", " keep\n"}) {
        kernels.clear();
        const fl::Result result = run(loop(60, add_copy) + copy + needs_memory);
        EXPECT_LE(kernels.size(), 8) << needs_memory;
        const fl::Image sum = result.image();
        const fl::Image noise = result.texture("noise");
        for (std::size_t i = 0; i < sum.rgba.size(); ++i)
            ASSERT_EQ(sum.rgba[i], static_cast<std::uint8_t>(60 * 255 - 1830 * noise.rgba[i]));
    }
}

TEST_F(FlRun, ALoopIsCutAtTheSamePlacesEachTime) {
    const std::string body =
        " add noise\n mul noise\n sub noise\n addc noise\n mixv noise 0.5\n circle1 0.5 0.5 0.2\n "
        "Flip";
    const fl::Image image = run(loop(120, body)).image();
    EXPECT_LE(kernels.size(), 5);
    const fl::Runner unfused(runtime, {.fuse = false});
    EXPECT_EQ(image, unfused.run(fl::Script::parse(loop(120, body)), image.size).image());
}

TEST_F(FlRun, WithoutALoopSharedStepsCostNoLaunch) {
    const std::string step = " setactive in 0\n point2d 0.5 0.5 0.3\n setactive Copy\n";
    (void)run("Main:\n" + step + step + step + "Copy:\n set in\n invert\n smooth 0\n").image();
    EXPECT_EQ(launches(), 4);
}

TEST_F(FlRun, ALoopOfBlursKeepsMemoryLevel) {
    const std::string body = " Mix_tv Haze 0.1";
    const std::string haze = "Haze:\n Set_t noise\n blur_x current 2\n";
    const fl::Size size{256, 256};
    // It is not read, as the staging buffers of a card would count too.
    const fl::Result result = run(loop(300, body) + haze, size);
    runtime.wait();
    EXPECT_LE(spy->peak_bytes, 11 * size.bytes());
}

TEST_F(FlRun, AResultIsUntouchedByLaterRunsAndSoIsItsInput) {
    const auto input = runtime.array(Pixel(4 * 8 * 4, 10));
    const fl::Script script = fl::Script::parse(
        "--define texture kept: empty\nMain:\n setactive kept 0\n add in\n setactive in 0 1 2 3\n "
        "invert\n smooth 0\n");
    const fl::Result first = runner.run(script, {8, 4}, input);
    const Array<std::uint8_t> pixels = run("Main:\n Set_v 1\n").pixels();
    for (int i = 0; i < 8; ++i) (void)runner.run(script, fl::Size{8, 4}).image();
    EXPECT_EQ(pixel(first.image()), Pixel(4, 245));
    EXPECT_EQ(pixel(first.texture("kept")), (Pixel{0, 0, 10, 0}));
    EXPECT_EQ(pixels.to_vector(), Pixel(4 * 8 * 4, 255));
    EXPECT_EQ(input.to_vector(), Pixel(4 * 8 * 4, 10));
    EXPECT_THAT([&] { (void)first.texture("lost"); }, refuses("no texture 'lost'", "in, kept"));
    EXPECT_THAT([&] { (void)runner.run(script, {9, 4}, input); }, refuses("144 bytes", "128"));
}

TEST_F(FlRun, TheCallerMayChangeTheInputOnceARunHasReturned) {
    const auto input = runtime.array(Pixel(4 * 8 * 4, 10));
    const auto run_on_input = [&](const char* text) {
        return runner.run(fl::Script::parse(text), {8, 4}, input);
    };
    const fl::Result filtered = run_on_input("Main:\n invert\n");
    const fl::Result kept =
        run_on_input("--define texture a: empty\nMain:\n setactive a 0 1 2 3\n add in\n");
    input.fill(99);
    EXPECT_EQ(pixel(filtered.texture("in")), Pixel(4, 245));
    EXPECT_EQ(pixel(kept.texture("in")), Pixel(4, 10));
    EXPECT_EQ(pixel(kept.texture("a")), Pixel(4, 10));
}

TEST_F(FlRun, AnInputThatANamedTextureNeedsIsCopiedByTheLastKernel) {
    const Pixel bytes = iota<std::uint8_t>(4 * 8 * 4);
    const auto input = runtime.array(bytes);
    const fl::Result result = runner.run(
        fl::Script::parse("--define texture a: empty\nMain:\n setactive a 0 1 2 3\n add in\n"),
        {8, 4}, input);
    EXPECT_EQ(launches(), 1);
    input.release();
    EXPECT_EQ(result.texture("in").rgba, bytes);
}

}  // namespace
}  // namespace yoke::test
