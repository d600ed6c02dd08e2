#include <set>
#include <span>
#include <sstream>

#include <gtest/gtest.h>

#include "generator.hpp"
#include "runner_under_test.hpp"

namespace yoke::fl::reference {
namespace {

/// One use of a built-in, on a fresh copy of the input. What it gives is added to `sum`, so one
/// script tries many built-ins in few kernels, and none hides another's fault.
std::string trial_of(const Builtin& builtin, Dice& dice) {
    std::ostringstream out;
    out << "setactive work 0 1 2 3\nSet_t in\n" << builtin.name;
    int buffers = 0;
    for (const char letter : builtin.signature) {
        if (letter == 't')
            out << (buffers++ == 0 ? " first" : " second");
        else
            out << ' ' << (letter == 'a' ? "points" : dice.literal(letter));
    }
    out << "\nsetactive sum 0 1 2 3\n" << (builtin.is_older ? "add" : "Add_t") << " work\n";
    return out.str();
}

std::string script_of(std::span<const std::string> trials) {
    std::string text =
        "--define texture first: rnd\n--define texture second: rnd\n"
        "--define texture work: empty\n--define texture sum: empty\n"
        "--define array points: rnd 9\nMain:\n";
    for (const std::string& trial : trials) text += trial;
    return text;
}

void try_builtins(bool older, Way way) {
    constexpr std::size_t trials_in_a_script = 32;
    const RunnerUnderTest yoke(way);
    for (std::uint32_t seed = 0; seed < 12 * rounds() && !testing::Test::HasFailure(); ++seed) {
        Dice dice(seed);
        const Image input = dice.image({23, 16});
        std::vector<std::string> trials;
        for (const Builtin& builtin : builtins())
            if (builtin.is_older == older) trials.push_back(trial_of(builtin, dice));

        for (std::span<const std::string> rest = trials; !rest.empty();) {
            const auto batch = rest.first(std::min(trials_in_a_script, rest.size()));
            rest = rest.subspan(batch.size());
            const auto fault = [&](std::size_t count) {
                return yoke.disagreement(script_of(batch.first(count)), input, seed);
            };
            if (fault(batch.size()).empty()) continue;
            std::size_t good = 0;
            std::size_t bad = batch.size();
            while (bad - good > 1) {
                const std::size_t middle = (good + bad) / 2;
                (fault(middle).empty() ? good : bad) = middle;
            }
            ADD_FAILURE() << "seed " << seed << ", in\n" << batch[bad - 1] << fault(bad);
        }
    }
}

TEST(Builtins, TheReferenceHasAllThatTheRunnerListsAndNoMore) {
    std::set<std::string> known{"setactive", "jmp",  "blt",  "ble",     "bgt",         "bge",
                                "def",       "gdef", "inc",  "dec",     "multiply",    "divide",
                                "arrset",    "rnd",  "urnd", "arrange", "gpu_arrange", "print"};
    for (const Builtin& builtin : builtins()) known.insert(builtin.name);
    std::set<std::string> listed;
    for (const InstructionInfo& info : RunnerUnderTest({}).runner().instructions())
        listed.insert(info.name);
    EXPECT_EQ(listed, known);
}

TEST(Builtins, EveryNewerOneAgreesWithTheReference) {
    try_builtins(false, {});
}

TEST(Builtins, EveryOlderOneAgreesWithTheReference) {
    try_builtins(true, {});
}

TEST(Builtins, EveryOneAgreesUnfusedAndDivided) {
    if (rounds() == 1) GTEST_SKIP() << "it builds 200 kernels: set YOKE_FL_ROUNDS to 2 or more";
    for (const bool older : {false, true}) try_builtins(older, {.fused = false, .divided = true});
}

}  // namespace
}  // namespace yoke::fl::reference
