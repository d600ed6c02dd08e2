#include <algorithm>

#include "fixture.hpp"

namespace yoke::test {
namespace {

class FlCustom : public FlRun {
protected:
    FlCustom() {
        runner.add_kernel_source(R"(
            #define FL global uchar* image, int3 size, int channels, float top, global uchar* enabled
            kernel void bump(FL, uchar by) {
                if (enabled[get_global_id(0) % channels]) image[get_global_id(0)] += by;
            }
            kernel void trade(FL, global uchar* other) {
                const uchar own = image[get_global_id(0)];
                image[get_global_id(0)] = other[get_global_id(0)];
                other[get_global_id(0)] = own + 1;
            }
            kernel void measure(FL, global uchar* array) {
                if (get_global_id(0) == 0) array[0] = size.x + size.y + size.z + channels + top / 255;
            }
            kernel void sneak(FL, global const uchar* other) {
                ((global uchar*)other)[get_global_id(0)] += 1;
            }
            kernel void Flip(FL) { image[get_global_id(0)] = 42; }
            kernel void _hidden(FL) {}
            kernel void stray(global uchar* image) {}
        )");
    }
};

TEST_F(FlCustom, AKernelChangesItsOwnTexturesAndNoCopyOfThem) {
    const fl::Result result = run(
        "--define texture a: empty\n--define texture b: empty\n"
        "Main:\n bump 2.5\n setactive a 0 1 2 3\n set in\n setactive b 0 1 2 3\n add in\n add in\n"
        " setactive in 0\n bump 3.5\n trade b\n trade current\n");
    EXPECT_EQ(pixel(result.texture("a")), Pixel(4, 2));
    EXPECT_EQ(pixel(result.texture("b")), (Pixel{3, 3, 7, 3}));
    EXPECT_EQ(pixel(result.image()), Pixel(4, 5));
}

TEST_F(FlCustom, AWriteThroughAConstPointerChangesNoCopyEither) {
    const fl::Result result =
        run("--define texture a: empty\n--define texture b: empty\n"
            "Main:\n setactive a 0 1 2 3\n bump 2\n setactive b 0 1 2 3\n set a\n setactive in\n "
            "sneak a\n");
    EXPECT_EQ(pixel(result.texture("a")), Pixel(4, 3));
    EXPECT_EQ(pixel(result.texture("b")), Pixel(4, 2));
}

TEST_F(FlCustom, WhatAKernelWritesToAnArrayMayAffectControlFlow) {
    const fl::Result result = run(
        "--define array a: empty 1\nMain:\n measure a\n blt a[0] 18 Again\nAgain:\n jmp Again\n");
    EXPECT_EQ(result.array("a"), Pixel{18});
}

TEST_F(FlCustom, RunawayRecursionRunsNoKernelWhileNoWrittenElementIsRead) {
    EXPECT_THAT(
        running("--define array a: empty 1\n--define array b: empty 1\n"
                "Main:\n measure a\n arrset a 0 1\n jmp Again\nAgain:\n blt b[0] ~a Again\n"),
        refuses<fl::ScriptError>("100000 deep"));
    EXPECT_EQ(launches(), 0);
}

TEST_F(FlCustom, APointerToAnythingButBytesFailsTheChecks) {
    runner.add_kernel_source(R"(
        #define REST int3 size, int channels, float top, global uchar* enabled
        kernel void reals(global uchar* image, REST, global float* a) {}
        kernel void triples(global uchar* image, REST, global uchar3* a) {}
        kernel void signs(global char* image, REST) {}
        kernel void cast(global uchar* image, REST, global const uchar4* a, global const void* b) {
            image[get_global_id(0)] = a[0].y + (((global const uint*)b)[0] >> 24);
        }
    )",
                             "pointers.cl");
    const auto says = [](const char* part) {
        return testing::Field(&fl::Diagnostic::message, testing::HasSubstr(part));
    };
    EXPECT_THAT(runner.check(fl::Script::parse("Main:\n reals in\n triples in\n signs\n")),
                testing::ElementsAre(says("'a' of kernel 'reals' points to float"), says("uchar3"),
                                     says("'image' of kernel 'signs' points to char")));
    EXPECT_EQ(pixel(run("Main:\n cast Grey Grey\nGrey:\n setv 0.2\n").image()), Pixel(4, 102));
}

TEST_F(FlCustom, KernelsReplaceBuiltInsAndMustFollowTheConvention) {
    EXPECT_EQ(pixel(run("Main:\n Flip\n").image()), Pixel(4, 42));
    EXPECT_THAT(running("Main:\n stray\n _hidden\n bump 256\n"),
                refuses<fl::ScriptError>("must start with", "_hidden", "256"));
    const std::vector<fl::InstructionInfo> all = runner.instructions();
    const auto bump = std::ranges::find(all, "bump", &fl::InstructionInfo::name);
    ASSERT_NE(bump, all.end());
    EXPECT_TRUE(bump->is_custom);
    EXPECT_EQ(bump->arguments, "integer");
    EXPECT_EQ(std::ranges::count(all, "stray", &fl::InstructionInfo::name), 0);
    EXPECT_EQ(std::ranges::count(all, "setactive", &fl::InstructionInfo::name), 1);
}

}  // namespace
}  // namespace yoke::test
