#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "command.hpp"

namespace yoke::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using KernelsCommand = CommandTest;

constexpr const char* scale =
    "typedef float real;\nkernel void scale(global const real* x, local int* l, uint n) {}\n";

TEST_F(KernelsCommand, ListsPlacesAndParameters) {
    folder.write("k/sub/scale.cl", scale);
    EXPECT_EQ(yoke("kernels k").out,
              "scale (k/sub/scale.cl:2)\n"
              "   0  global const real* x (float)\n"
              "   1  local int* l\n"
              "   2  uint n\n");

    const Outcome outcome = yoke("kernels k --json");
    ASSERT_TRUE(outcome.succeeded());
    const json kernel = json::parse(outcome.out).at("kernels").at(0);
    EXPECT_EQ(kernel.at("file"), "k/sub/scale.cl");
    EXPECT_EQ(kernel.at("line"), 2);
    EXPECT_EQ(kernel.at("parameters").at(0), json::parse(R"({
        "name": "x", "position": 0, "type": "real", "resolved_type": "float", "size": 4,
        "pointer": true, "const": true, "address_space": "global"})"));
    EXPECT_EQ(kernel.at("parameters").at(2).at("position"), 2);
    EXPECT_EQ(kernel.at("parameters").at(2).at("address_space"), "private");
}

TEST_F(KernelsCommand, ShowsImagesAndSamplersAsTheyAreWritten) {
    folder.write(
        "k/a.cl",
        "kernel void k(read_only image2d_t in, sampler_t how, write_only image2d_t out) {}");
    EXPECT_THAT(yoke("kernels k").out, HasSubstr("   0  read_only image2d_t in\n"
                                                 "   1  sampler_t how\n"
                                                 "   2  write_only image2d_t out\n"));
}

TEST_F(KernelsCommand, TakesMacrosFoldersAndAType) {
    folder.write("lib/name.h", "#define NAME typed\n");
    folder.write("k/a.cl", "#include <name.h>\n#if ON\nkernel void NAME(global T* x) {}\n#endif");
    EXPECT_EQ(yoke("kernels -D ON -I lib k --type uchar4").out,
              "typed (k/a.cl:3)\n   0  global uchar4* x\n");
    const Outcome none = yoke("kernels k -I lib");
    EXPECT_TRUE(none.succeeded());
    EXPECT_THAT(none.out, HasSubstr("no .cl file"));
}

TEST_F(KernelsCommand, ListsWhatItCanAndThenFails) {
    folder.write("k/a.cl", scale);
    folder.write("k/b.cl", scale);
    folder.write("k/c\xE9.cl", "kernel void broken(int x) { nonsense; }");
    const Outcome outcome = yoke("kernels k --json");
    EXPECT_TRUE(outcome.failed(1, {"nonsense", "k/a.cl:2", "k/b.cl:2"}));
    const json listing = json::parse(outcome.out);
    EXPECT_EQ(listing.at("kernels").size(), 1);
    EXPECT_EQ(listing.at("duplicates").at(0).at("ignored").at("file"), "k/b.cl");
    EXPECT_THAT(listing.at("errors").at(0).at("message").get<std::string>(), HasSubstr("nonsense"));
}

TEST_F(KernelsCommand, TellsWrongUsageFromFailure) {
    EXPECT_TRUE(yoke("kernels").failed(2, {"DIR"}));
    EXPECT_TRUE(yoke("kernels data --type float5").failed(2, {"float5", "uchar4"}));
    EXPECT_TRUE(yoke("kernels data -D =1").failed(2, {"names no macro"}));
    EXPECT_TRUE(yoke("kernels lost").failed(1, {"folder 'lost'", "No such file"}));
}

}  // namespace
}  // namespace yoke::test
