#include <filesystem>

#include "fixture.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

using testing::ElementsAre;

TEST_F(FlRun, LocalsBelongToFunctionsAndNumbersAreDecimal) {
    (void)run(
        "--define array a: empty 3\nMain:\n gdef g 0\n def x 1\n jmp Count\n jmp Count\n arrset a "
        "1 2.9\n arrset a a[1] 7\n"
        " print x g a[a[1]] ~a a[nothing] nothing Count\n"
        "Count:\n print x\n def x 5\n inc g 0.1 0.1 0.1 0.1 0.1\n divide x 4\n");
    EXPECT_THAT(printed, ElementsAre("print: x", "print: 1.25", "print: 1 1 7 3 0 nothing Count"));
}

TEST_F(FlRun, OnceRunsAtItsFirstUseAndEachUseHasACopy) {
    const fl::Result result =
        run("Main:\n setactive Grey 0 1 2 3\n invert\n setactive Grey 0\n invert\nGrey: static "
            "once\n print ran\n setv 0.2\n");
    EXPECT_EQ(pixel(result.image()), (Pixel{51, 51, 204, 51}));
    EXPECT_EQ(printed.size(), 1);
}

TEST_F(FlRun, AnArraysFileIsReadOnceAndEachEntryChangesItsOwnCopy) {
    const TempDir folder;
    folder.write("bytes.csv", "7,8\n");
    folder.write("inner.fl",
                 "--define array a: csv \"bytes.csv\"\n"
                 "Main:\n print a[0] ~a\n arrset a 0 9\n print a[0]\n worley a ~a 1\n");
    const auto script =
        fl::Script::parse("--define script Inner: \"inner.fl\"\nMain:\n jmp Inner\n jmp Inner\n",
                          folder.path() / "outer.fl");
    const auto print_and_remove = [&](std::string_view line) {
        printed.emplace_back(line);
        std::filesystem::remove(folder.path() / "bytes.csv");
    };
    (void)fl::Runner(runtime, {.print = print_and_remove}).run(script, fl::Size{8, 4});
    EXPECT_THAT(printed, ElementsAre("print: 7 2", "print: 9", "print: 7 2", "print: 9"));
}

TEST_F(FlRun, AFaultAsItRunsGivesItsPlaceAndRunsNoKernel) {
    const auto fails = [](const auto&... parts) { return refuses<fl::ScriptError>(parts...); };
    EXPECT_THAT(running("Main:\n smooth 1\n print before\n Mul_v gain\n"),
                fails(":4:8", "'gain' is not defined", "Mul_v gain"));
    EXPECT_THAT(printed, ElementsAre("print: before"));
    EXPECT_THAT(running("Main:\n def x 0\n divide x x\n"), fails(":3:", "zero"));
    EXPECT_THAT(running("Main:\n def x 100000\n multiply x x\n"), fails(":3:", "overflows"));
    EXPECT_THAT(running("Main:\n def c 4\n setactive c\n"), fails(":3:", "no channel 4"));
    EXPECT_THAT(running("Main:\n def n 31\n smooth n\n"), fails(":3:", "0 to 30"));
    EXPECT_THAT(running("--define array a: empty 2\nMain:\n def i 2\n arrset a i 0\n"),
                fails(":4:", "index 2", "2 elements"));
    EXPECT_THAT(running("--define array a: empty 2\nMain:\n def v 256\n arrset a 0 v\n"),
                fails(":4:", "256"));
    EXPECT_THAT(running("--define array a: empty 2\nMain:\n Add_t a\n"),
                fails(":3:", "2 bytes", "128"));
    EXPECT_THAT(running("Main:\n jmp Again\nAgain:\n smooth 1\n Add_t Again\n"),
                fails("100000 deep", "'Again'"));
    EXPECT_THAT(running("Other:\n Flip\n"), fails("no function 'Main'"));
    EXPECT_EQ(launches(), 0);
}

TEST_F(FlRun, AFaultOnAContinuedLineIsShownOnThatLine) {
    EXPECT_THAT(running("Main:\n Mix_vv 0.5 __\n     weight\n"),
                refuses<fl::ScriptError>(":3:6", "     weight"));
}

TEST_F(FlRun, AHostsChecksRunByPriorityAndCanBeRemoved) {
    const auto banning = [](const std::string& name) {
        return [name](const fl::Script& script) {
            std::vector<fl::Diagnostic> found;
            for (const fl::Statement& statement : script.statements()) {
                if (statement.name == name) found.push_back({statement.place, "no " + name});
            }
            return found;
        };
    };
    runner.add_check("flip", banning("Flip"));
    runner.add_check("noise", banning("rnd"), 5);
    const std::string text = "Main:\n Flip\n rnd\n";
    EXPECT_THAT(runner.check(fl::Script::parse(text)),
                ElementsAre(testing::Field(&fl::Diagnostic::message, "no rnd"),
                            testing::Field(&fl::Diagnostic::message, "no Flip")));
    runner.remove_check("noise");
    EXPECT_THAT(running(text), refuses<fl::ScriptError>(":2:", "no Flip"));
}

}  // namespace
}  // namespace yoke::test
