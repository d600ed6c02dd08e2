// Short texts that a scanner could spend minutes or gigabytes on.

#include "library/scan.hpp"

#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "program/build_log.hpp"
#include "program/functions.hpp"
#include "program/outline.hpp"

namespace yoke::detail {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::string repeated(std::string_view text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
}

/// In `times` + 1 lines, after which M0 stands for 2^times bodies.
std::string doubling(std::string_view body, int times) {
    std::string text = fmt::format("#define M{} {}\n", times, body);
    for (int i = 0; i < times; ++i) text += fmt::format("#define M{0} M{1} M{1}\n", i, i + 1);
    return text;
}

TEST(LocateKernels, ExpandsMacrosAsTheyAreAtEachPoint) {
    EXPECT_THAT(locate_kernels("#define K(n) kernel void n##_a() {}\nK(x)\n#undef K\n"
                               "#define K(n) kernel void n##_b() {}\nK(x)\n"),
                ElementsAre(Pair("x_a", 2), Pair("x_b", 5)));
}

TEST(LocateKernels, HasOneLimitOnExpansionAndStillFindsPlainKernels) {
    const std::string text =
        doubling(std::string(3000, 'x'), 30) + repeated("M0;\n#undef Z\n", 1000);
    EXPECT_THAT(locate_kernels(text + "kernel void k() {}\n"), ElementsAre(Pair("k", 2032)));
}

TEST(Functions, KeepOnlyTheLastWordsOfAnEndlessDeclaration) {
    const Outline outline(repeated("a b f() ", 20'000) + "; " + repeated("a ", 100) +
                          "kernel void k() {}\n");
    const std::vector<Function> functions = functions_in(outline.code);
    ASSERT_EQ(functions.size(), 1);
    EXPECT_TRUE(functions[0].is_kernel());
    EXPECT_EQ(functions[0].specifiers.size(), 32);
}

TEST(BuildLog, ManyDirectivesShareOneLongName) {
    const std::string name(100'000, 'x');
    const std::string text = fmt::format("#line 1 \"{}\"\n{}", name, repeated("#line 7\n", 50'000));
    EXPECT_EQ(with_users_lines("<kernel>:50003: error", "<kernel>", text), name + ":8: error");
}

}  // namespace
}  // namespace yoke::detail
