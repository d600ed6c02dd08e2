#include <sys/stat.h>

#include "fl/language/limits.hpp"
#include "fl/language/scripts.hpp"

namespace yoke::fl::detail {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Preprocessing = Scripts;
using Limits = Scripts;

TEST_F(Preprocessing, TheFirstTrueBranchIsKeptInEitherSpelling) {
    EXPECT_EQ(outline("~define A B\npp_undefine: A\nMain:\n"
                      "~if A\n a\n ~if B\n b\n ~else\n c\n ~endif\n"
                      "pp_elseif: B # why\n d\n~elseif B\n e\n~else:\n f\npp_endif:\n"),
              "Main: d;");
}

TEST_F(Preprocessing, AndAndOrGoFromLeftToRight) {
    const auto holds = [&](const std::string& condition) {
        return !outline("~if " + condition + "\nMain:\n~endif", {.symbols = {"T"}}).empty();
    };
    EXPECT_FALSE(holds("T || T && F"));
    EXPECT_TRUE(holds("T||(T&&F)"));
    EXPECT_TRUE(holds("F && F || T"));
    EXPECT_TRUE(holds("!F && !(F) && !!T && ENTRY && !IMPORTED"));
}

TEST_F(Preprocessing, AnIncludeGoesBeforeItsFileOncePerArguments) {
    folder.write("lib/part.fl", "~include leaf.fl\n#type0:\n Mul_v #type1\n");
    folder.write("lib/leaf.fl", "Leaf:");
    EXPECT_EQ(outline("Main:\n~include lib/part.fl A 1\n Flip\n~include lib/../lib/part.fl A 1\n"
                      "pp_include: lib\\part.fl B 2 # again"),
              "Leaf: A: Mul_v 1; B: Mul_v 2; Main: Flip;");
}

TEST_F(Preprocessing, AnInlineIncludeStaysInPlaceEachTime) {
    folder.write("step.fl", "~include leaf.fl\nMul_v #type0");
    folder.write("leaf.fl", "Leaf:");
    EXPECT_EQ(outline("Main:\n~includeinl step.fl 1\n Flip\n~includeinl step.fl 1\n"),
              "Leaf: Main: Mul_v 1; Flip; Mul_v 1;");
}

TEST_F(Preprocessing, AFileIsResolvedBeforeWhatItIncludes) {
    folder.write("part.fl", "~define INNER\n~if LATER\nSaw:\n~endif");
    EXPECT_EQ(outline("~include part.fl\n~if INNER\nLeaked:\n~endif\n~define LATER"), "Saw:");
}

TEST_F(Preprocessing, TheHighestIndexOfAnArgumentIsTriedFirst) {
    folder.write("part.fl", "print #type10 #type11 #type04 #type1");
    EXPECT_EQ(outline("Main:\n~includeinl part.fl a b c d e f g h i j k"),
              "Main: print k b1 a4 b;");
}

TEST_F(Preprocessing, PlacesAreTrueThroughIncludesArgumentsAndJoins) {
    folder.write("part.fl", "\n\tMix_tv #type0 __ \n   in\n");
    const auto found = check_program(*parse("Main:\n~includeinl part.fl 12345678"), kernel_table);
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(without_folder(found[0].text()),
              "part.fl:2:9: error: 'Mix_tv' needs a buffer here, not the number '12345678'\n"
              "    \tMix_tv #type0 __\n"
              "    \t       ^");
    EXPECT_EQ(without_folder(found[1].text()),
              "part.fl:3:4: error: 'Mix_tv' needs a number here, not the texture 'in'\n"
              "       in\n"
              "       ^");
}

TEST_F(Preprocessing, FaultsNameTheirCause) {
    folder.write("a.fl", "~include b.fl");
    folder.write("b.fl", "~includeinl a.fl");
    ASSERT_EQ(::mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
    expect_faults("Main:\n", {{"~error no # way", "main.fl:2:1: error: no # way"},
                              {"pp_warning: mind", "warning: mind"},
                              {"~inclde a", "the nearest name is 'include'"},
                              {"~if A", "has no 'endif'"},
                              {"~endif", "has no 'if'"},
                              {"~if A\n~else\n~else\n~endif", "after the 'else'"},
                              {"~if A\n~else B\n~endif", "use 'elseif'"},
                              {"~if A & B\n~endif", "2:7: error: the condition needs '&&' or"},
                              {"~if (A\n~endif", "needs ')' at its end"},
                              {"~if\n~endif", "needs a symbol"},
                              {"~define", "needs a symbol"},
                              {"~include", "needs the path"},
                              {"~include no.fl", "2:10: error: cannot include 'no.fl': No such"},
                              {"~include \"a.fl\"", "without quotes"},
                              {"~include .", "it is a folder"},
                              {"~include pipe", "not a regular file"},
                              {"~include a.fl", "cycle: a.fl -> b.fl -> a.fl"},
                              {"# ______\nFlip", "so line 3 is part of it"}});
}

TEST_F(Preprocessing, FilesParseAlikeHoweverTheyAreSaved) {
    for (const char* text : {"Main:\n  Mul_v __\n 2#x\n", "\xEF\xBB\xBFMain:\r\nMul_v __\r\n2\r\n",
                             "Main:\rMul_v 2", "\n\tMain : \t\n\tMul_v\t__ \t\n2 # caf\xC3\xA9\n\n",
                             "Main:\nMul_v 2__", "# caf\xE9\nMain: # \"\xE9\"\nMul_v 2#\xE9"}) {
        EXPECT_EQ(outline(text), "Main: Mul_v 2;") << text;
    }
    expect_faults("", {{"\xFF\xFEM\0a\0"s, "UTF-16"},
                       {"Main:\ncaf\xE9\n", "0xE9 on line 2 is not UTF-8"},
                       {"Main:\n--define texture t: \"#\xE9\"\n", "0xE9 on line 2 is not UTF-8"},
                       {"Main:\noverlong \xE0\x80\xAF\n", "0xE0 on line 2 is not UTF-8"},
                       {"Main:\nsurrogate \xED\xA0\x80\n", "0xED on line 2 is not UTF-8"},
                       {"Main:\ntoo high \xF4\x90\x80\x80\n", "0xF4 on line 2 is not UTF-8"},
                       {"Main:\nFlip\xC2\xA0", "'Flip<no-break space>'"}});
}

TEST_F(Limits, NestingIsAllowedUpToItsLimit) {
    const auto conditionals = [](std::size_t depth) {
        return repeated("~if ENTRY\n", depth) + repeated("~endif\n", depth);
    };
    const auto parentheses = [](std::size_t depth) {
        return "~if " + repeated("(", depth) + 'A' + repeated(")", depth) + "\n~endif\n";
    };
    const auto subscripts = [](std::size_t depth) {
        return "Mul_v " + repeated("a[", depth) + '0' + repeated("]", depth) + '\n';
    };
    const std::string start = "--define array a: empty 1\nMain:\n";
    EXPECT_THAT(problems(start + conditionals(64) + parentheses(64) + subscripts(16)), IsEmpty());
    expect_faults(start, {{conditionals(65), "conditionals nest deeper than the limit of 64"},
                          {parentheses(65), "parentheses nest deeper than the limit of 64"},
                          {subscripts(17), "subscripts nest deeper than the limit of 16"}});
}

TEST_F(Limits, TextThatGrowsWithoutEndIsRefusedOnce) {
    folder.write("deep.fl", "~include deep.fl #type0x");
    folder.write("doubling.fl", "~include doubling.fl #type0#type0");
    folder.write("wide0.fl", "Flip");
    for (int level = 1; level <= 30; ++level) {
        folder.write("wide" + std::to_string(level) + ".fl",
                     repeated("~includeinl wide" + std::to_string(level - 1) + ".fl\n", 2));
    }
    expect_faults("Main:\n", {{"~include deep.fl x", "limit of 32 levels"},
                              {"~include doubling.fl x", "limit of 16384 bytes"},
                              {"~includeinl wide30.fl", "limit of 1000 files"},
                              {repeated("a __\n", 10'000), "limit of 16384 bytes"},
                              {repeated("\n", limits::lines), "limit of 200000 lines"},
                              {repeated(" ", limits::text_bytes), "limit of 4 MiB"}});
    EXPECT_THAT(load_program("/dev/zero")->diagnostics.at(0).message, HasSubstr("4 MiB"));
}

TEST_F(Limits, ExternalScriptsAreParsedOnceAndNestOnlySoDeep) {
    const auto user_of = [](int level) {
        const std::string path = '"' + std::to_string(level) + ".fl\"\n";
        return "--define script A: " + path + "--define script B: " + path + "Main:\n";
    };
    folder.write("1.fl", "Main:");
    for (int level = 1; level <= 32; ++level) {
        folder.write(std::to_string(level + 1) + ".fl", user_of(level));
    }
    EXPECT_EQ(programs_of(*parse(user_of(32))).size(), 33);
    EXPECT_THAT(problems(user_of(32)), IsEmpty());
    EXPECT_THAT(problems(user_of(33)), ElementsAre(HasSubstr("limit of 32 levels")));
}

TEST_F(Limits, OnlyTheFirstOfVeryManyNamesAreSuggested) {
    std::string text = "First:\n";
    for (int index = 0; index < 1000; ++index) text += "F" + std::to_string(index) + ":\n";
    EXPECT_THAT(problems(text + "Last:\nMain:\njmp Lasst"), ElementsAre(HasSubstr("is 'First'")));
}

TEST_F(Limits, OnlySoManyDiagnosticsAreKeptAndWarningsHideNoError) {
    for (const char* line : {"Flop\n", "~bad\n", "a b:\n"}) {
        const auto found = problems("Main:\n" + repeated(line, 500));
        ASSERT_EQ(found.size(), 101) << line;
        EXPECT_THAT(found.back(), HasSubstr("error: there are more errors than the limit of 100"));
    }
    EXPECT_THAT(problems(repeated("Flip\n", 500) + "Main:\nFlop"), Contains(HasSubstr("'Flop'")));
}

}  // namespace
}  // namespace yoke::fl::detail
