#include <filesystem>

#include "fl/language/scripts.hpp"

namespace yoke::fl::detail {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = Operand::Kind;

using Parsing = Scripts;

TEST_F(Parsing, NamesAreVisibleWhateverTheirOrder) {
    folder.write("s.fl", "Main:");
    const auto program = parse(
        "Main:\n print -.5 v ~a a[a[i]] in current t a F S t[0]\nF:\n"
        "--define texture t: empty\n--define array a: rnd 3\n--define script S: \"s.fl\"");
    ASSERT_THAT(program->diagnostics, IsEmpty());
    const std::vector<Operand>& operands = program->functions.at(0).body.at(0).operands;
    std::vector<Kind> kinds(operands.size());
    std::ranges::transform(operands, kinds.begin(), &Operand::kind);
    EXPECT_EQ(kinds, (std::vector{Kind::literal, Kind::variable, Kind::length, Kind::element,
                                  Kind::input, Kind::current, Kind::texture, Kind::array,
                                  Kind::function, Kind::script, Kind::variable}));
    EXPECT_EQ(operands[3].index, 1);
    EXPECT_EQ(operands[3].subscript->subscript->word, "i");
    EXPECT_EQ(operands[9].index, 2);
}

TEST_F(Parsing, ADefineEndsABodyButAnOptionDoesNot) {
    EXPECT_EQ(outline("Main:\n--set Import.NoImport:true\nFlip\npp_glow:"), "Main: Flip; pp_glow:");
    expect_faults("Main:\n--define texture t: empty\n",
                  {{"Flop", "warning: this line is outside"}});
}

TEST_F(Parsing, DefinesKeepTheirSettings) {
    const fs::path file = folder.write("a: #b.png", "");
    const auto program = parse(
        "--define texture readonly init t:\"a: #b.png\"# note\n"
        "--define array a : urnd 1073741824\n"
        "--define texture w: wfcf \"a: #b.png\" 3 20 10 true False 8 -1 7\n");
    ASSERT_THAT(program->diagnostics, IsEmpty());
    EXPECT_EQ(program->defines.at(0).path, file);
    EXPECT_TRUE(program->defines.at(0).modifiers.readonly);
    EXPECT_EQ(program->defines.at(1).source, Define::Source::urnd);
    EXPECT_EQ(program->defines.at(1).length, 1 << 30);
    EXPECT_THAT(program->defines.at(2).wave, FieldsAre(3, 20, 10, true, false, 8, -1, 7, true));
}

TEST_F(Parsing, APathIsTriedInTheWorkingDirectoryFirst) {
    const test::TempDir working;
    working.write("both.png", "");
    folder.write("both.png", "");
    const fs::path before = fs::current_path();
    fs::current_path(working.path());
    const auto program = parse("--define texture t: \"both.png\"");
    fs::current_path(before);
    EXPECT_EQ(program->defines.at(0).path, "both.png");
}

TEST_F(Parsing, ModifiersImplyOthers) {
    const auto program = parse("Main:\nA: static\nB: init\nC: nocall dynamic optimizecall");
    ASSERT_THAT(program->diagnostics, IsEmpty());
    EXPECT_THAT(program->functions.at(0).modifiers, FieldsAre(false, true, true, false));
    EXPECT_THAT(program->functions.at(1).modifiers, FieldsAre(false, true, false, false));
    EXPECT_THAT(program->functions.at(2).modifiers, FieldsAre(false, true, false, true));
    EXPECT_THAT(program->functions.at(3).modifiers, FieldsAre(false, false, true, false));
}

TEST_F(Parsing, FaultyDeclarationsNameTheirCause) {
    folder.write("f", "Main:");
    expect_faults(
        "Main:\n",
        {{"--define texture t empty", "malformed define"},
         {"--define texture t:", "no source"},
         {"--defin texture t: empty", "nearest name is '--define'"},
         {"--define textur t: empty", "nearest name is 'texture'"},
         {"--define texture t: emty",
          "2:21: error: unknown source 'emty'; the nearest name is 'em"},
         {"--define texture t: a.png", "double quotes"},
         {"--define texture t: \"a.png", "double quotes"},
         {"--define texture t: \"no.png\"", "cannot read the image 'no.png'"},
         {"--define texture t: empty 4", "too many words"},
         {"--define texture t: csv \"f\"", "not a texture"},
         {"--define array a: wfc", "not an array"},
         {"--define array a: empty", "'empty LENGTH'"},
         {"--define array a: rnd 0", "from 1 to 1073741824, not '0'"},
         {"--define array a: rnd 1073741825", "from 1 to 1073741824"},
         {"--define texture t: wfc \"f\" 3", "too few words"},
         {"--define texture t: wfc \"f\" 3 2 8 true false 1 0 0",
          "width must be an integer from 3"},
         {"--define texture t: wfc \"f\" 3 8 1025 true true 1 0 0", "from 1 to 1024"},
         {"--define texture t: wfc \"f\" 3 8 8 yes true 1 0 0", "periodicInput must be true or"},
         {"--define texture t: wfc \"f\" 3 8 8 true true 9 0 0", "from 1 to 8"},
         {"--define texture redonly t: empty", "nearest name is 'readonly'"},
         {"--define texture readonly readwrite t: empty", "conflict"},
         {"--define script nocall nojump S: \"f\"", "conflict"},
         {"--define texture in: empty", "'in' is reserved"},
         {"--define texture Main: empty", "'Main' is reserved"},
         {"current:", "'current' is reserved"},
         {"F:\n--define array F: rnd 1", "defined twice; the first is at main.fl:2"},
         {"F: statc", "nearest name is 'static'"},
         {"F: static dynamic", "conflict"},
         {"F: nocall static", "implies 'nojump'"},
         {"F: once", "needs 'static'"},
         {"print a: b", "a function's header"},
         {"--set Import.NoImport", "malformed option"},
         {"--set Import.NoImport:maybe", "true or false"},
         {"--set Import.Noimport:true", "warning: unknown option"},
         {"--set Import.OnlyAllowImport:true", "forbids running"}});
}

TEST_F(Parsing, EachScriptIsJudgedByItsOwnWords) {
    folder.write("old.fl", "Main:\nmulv 2");
    EXPECT_EQ(parse("Main:\ncircle\nrnd_gpu\nprint mulv")->dialect, Dialect::newer);
    EXPECT_EQ(parse("pp_define: A")->dialect, Dialect::older);
    EXPECT_EQ(parse("~include old.fl")->dialect, Dialect::older);
    EXPECT_EQ(parse("~include old.fl", {.dialect = Dialect::newer})->dialect, Dialect::newer);
    const auto user = parse("--define script S: \"old.fl\"");
    EXPECT_EQ(user->dialect, Dialect::newer);
    EXPECT_EQ(user->defines.at(0).script->dialect, Dialect::older);
}

TEST_F(Parsing, FaultsOfExternalScriptsAreTheEntrys) {
    folder.write("no_main.fl", "F:");
    folder.write("private.fl", "--set Import.NoImport:true\nMain:");
    folder.write("typo.fl", "Main:\n~if IMPORTED && !ENTRY\nFlop\n~endif");
    folder.write("a.fl", "--define script B: \"b.fl\"\nMain:");
    folder.write("b.fl", "--define script A: \"a.fl\"\nMain:");
    expect_faults("--define script S: \"",
                  {{"no_main.fl", "main.fl:1:17: error: the external script 'no_main.fl' has no"},
                   {"private.fl", "private.fl:1 sets Import.NoImport"},
                   {"typo.fl", "typo.fl:3:1: error: unknown instruction"},
                   {"a.fl", "cycle: a.fl -> b.fl -> a.fl"},
                   {"missing.fl", "cannot read the script"}},
                  "\"\nMain:\njmp S");
}

TEST_F(Parsing, AScriptMayUseItselfIfOnlyTheEntryDoes) {
    const std::string text = "~if ENTRY\n--define script Self: \"main.fl\"\n~endif\nMain:";
    folder.write("main.fl", text);
    EXPECT_THAT(problems(text), IsEmpty());
}

TEST_F(Parsing, AFileThatCannotBeReadHasOnlyThatError) {
    const auto found = check_program(*load_program(folder.path() / "no.fl"), kernel_table);
    ASSERT_EQ(found.size(), 1);
    EXPECT_THAT(found[0].message, HasSubstr("No such file"));
}

TEST_F(Parsing, StatementsIncludeThoseOfExternalScripts) {
    folder.write("s.fl", "Main:\n  Flip");
    const auto statements =
        Script::load(folder.write("main.fl", "--define script S: \"s.fl\"\nF:\nMix_tv S 1"))
            .statements();
    ASSERT_EQ(statements.size(), 2);
    EXPECT_EQ(statements[0].function, "F");
    EXPECT_THAT(statements[0].arguments, ElementsAre("S", "1"));
    EXPECT_THAT(statements[1].place, FieldsAre(HasSubstr("s.fl"), 2, 3, "  Flip"));
}

TEST(ScriptErrors, TheMessageHasEveryErrorWithAMarkUnderItsCharacter) {
    const ScriptError error({{{"a.fl", 1, 4, "\xC3\xA9 x"}, "one"},
                             {{"a.fl", 2, 1, "y"}, "mind", true},
                             {{"b.fl", 0, 0, ""}, "two"}});
    EXPECT_STREQ(error.what(), "a.fl:1:4: error: one\n    \xC3\xA9 x\n      ^\nb.fl: error: two");
    EXPECT_EQ(error.diagnostics().size(), 3);
    EXPECT_LT((Diagnostic{{"a.fl", 1, 5000, std::string(9000, 'x')}, "long"}.text().size()), 400);
}

}  // namespace
}  // namespace yoke::fl::detail
