#include "fl/language/scripts.hpp"

namespace yoke::fl::detail {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Checks : public Scripts {
protected:
    const std::string start =
        "--define texture layer: empty\n--define texture readonly fixed: rnd\n"
        "--define array table: empty 4\n--define array readonly frozen: rnd 4\n"
        "Plain:\nNoJump: nojump\nNoCall: nocall\nMain:\ngdef v 1\n";
};

TEST_F(Checks, WhatTheLanguageAllowsPasses) {
    EXPECT_THAT(problems(start + "setactive\nsetactive v 3.4 -0.5\nsetactive NoJump 0 1 2 3\n"
                                 "setactive current table[v]\njmp NoCall\nblt unset ~table Plain\n"
                                 "inc v\ndec v 1 v\ndivide v table[unset]\narrset table 3.9 255.9\n"
                                 "rnd\nurnd in\ngpu_arrange 2 v\nprint any layer Main 1\n"
                                 "Add_t fixed\nAdd_t table\nMix_tv NoJump v\nsmooth 30.5\n"
                                 "worley frozen ~frozen 1\nrnd_gpu\nrnd_gpu 1 2\n"),
                IsEmpty());
}

TEST_F(Checks, ControlInstructionsTakeOnlyTheirKindsOfArguments) {
    expect_faults(start, {{"jmp", "'jmp' takes the arguments 'function', but has 0"},
                          {"jmp Plain 1", "10:11: error"},
                          {"jmp Plan", "nothing is named 'Plan'; the nearest name is 'Plain'"},
                          {"jmp layer", "a function or script here, not the texture 'layer'"},
                          {"jmp Main", "'nojump'"},
                          {"bge 1 2 NoJump", "'nojump'"},
                          {"bge layer 2 Plain", "needs a number"},
                          {"def layer 1", "the name of a variable"},
                          {"inc 5", "the name of a variable"},
                          {"inc table[0]", "the name of a variable"},
                          {"multiply v", "but has 1"},
                          {"setactive table", "not the array 'table'"},
                          {"setactive fixed", "'readonly'"},
                          {"setactive NoCall", "'nocall'"},
                          {"setactive layr 0", "error: 'setactive' needs a texture, function or"},
                          {"setactive 3.5", "a channel from 0 to 3"},
                          {"setactive 0 1 2 3 0", "up to 4 channels"},
                          {"setactive in layer", "needs a number"},
                          {"arrange 0 -1", "a channel from 0 to 3"},
                          {"arrset layer 0 0", "needs an array"},
                          {"arrset frozen 0 0", "'readonly'"},
                          {"arrset table 4 0", "an index from 0 to 3"},
                          {"arrset table 0 256", "a value from 0 to 255"},
                          {"rnd fixed", "'readonly'"},
                          {"urnd Plain", "needs a texture"}});
}

TEST_F(Checks, KernelsTakeOnlyTheirKindsOfArguments) {
    expect_faults(start, {{"mul_V 1", "unknown instruction 'mul_V'; the nearest name is 'Mul_v'"},
                          {"setactiv", "the nearest name is 'setactive'"},
                          {"Plain", "write 'jmp Plain'"},
                          {"_helper", "not an instruction"},
                          {"broken\nbroken", "the build log"},
                          {"Mix_tv in", "takes 2 arguments (buffer number), but has 1"},
                          {"rnd_gpu 1", "no arguments or 2 arguments (integer integer)"},
                          {"mulv 1\ncircle 1", "takes no arguments"},
                          {"Add_t layr", "the nearest name is 'layer'"},
                          {"Add_t v", "not the variable 'v'"},
                          {"Add_t Main", "'nocall'"},
                          {"worley layer 1 1", "needs an array"},
                          {"smooth 30.6", "an integer from 0 to 30"},
                          {"Mul_v ~layer", "but not of the texture 'layer'"},
                          {"Mul_v table[in]", "10:13: error: an index must be a number"},
                          {"Mul_v table[]", "an index is missing"},
                          {"Mul_v 99999999999", "over the limit"}});
}

TEST_F(Checks, WhatMayNeverRunOrMayBeIncludedGetsAWarning) {
    expect_faults(start, {{"Mul_v w", "warning: the variable 'w' is undefined"},
                          {"blt 0,5 1 Plain", "not a number such as"},
                          {"Unused:\nsetactive layr", "warning: 'setactive' needs"}});
    expect_faults("", {{"", "main.fl: warning: there is no function 'Main'"}});
}

TEST_F(Checks, AllFaultsAreReportedInTheOrderOfTheirPlaces) {
    folder.write("a.fl", "F:\nFlop");
    EXPECT_THAT(
        problems("Main:\nFlop\n~bad\n~include a.fl\nG: statc\nMul_v"),
        ElementsAre(StartsWith("main.fl:2:"), StartsWith("main.fl:3:"), StartsWith("main.fl:5:"),
                    StartsWith("main.fl:6:"), StartsWith("a.fl:2:")));
}

TEST_F(Checks, ASoundScriptLooksEachKernelUpOnceAndListsNone) {
    EXPECT_THAT(problems("Main:\n" + repeated("Flip\nMul_v 2\n", 100)), IsEmpty());
    EXPECT_EQ(kernel_table.lookups, 2);
    EXPECT_EQ(kernel_table.listings, 0);
}

}  // namespace
}  // namespace yoke::fl::detail
