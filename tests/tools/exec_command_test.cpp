#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "files.hpp"

namespace yoke::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class ExecCommand : public CommandTest {
protected:
    const std::string plain = shell_word(YOKE_PLAIN_PROGRAM);
    /// Of i % 7, for i below 2^16.
    const std::string sum = "sum 196603\n";
};

TEST_F(ExecCommand, TheWordsTheStreamsAndTheStatusAreTheProgramsOwn) {
    const Outcome outcome = yoke(
        R"(exec --type cpu --check --queues=2 sh -c 'echo "$@" $YOKE_TYPE $YOKE_CHECK $YOKE_QUEUES; exit 9' sh --help -- --type)");
    EXPECT_EQ(outcome.status, 9);
    EXPECT_EQ(outcome.out, "--help -- --type cpu 1 2\n");
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(yoke("exec -- echo --version, please").out, "--version, please\n");
}

TEST_F(ExecCommand, WhatCannotRunIsRefusedAsAShellWould) {
    EXPECT_TRUE(yoke("exec ./absent").failed(127, {"absent"}));
    EXPECT_TRUE(yoke("exec data/ramp.npy").failed(126, {"ramp.npy"}));
    EXPECT_TRUE(yoke("exec").failed(2, {"program"}));
    EXPECT_TRUE(yoke("exec --memory lots true").failed(2, {"lots"}));
    EXPECT_TRUE(yoke("exec --report absent/r.json true").failed(1, {"absent/r.json"}));
    EXPECT_TRUE(yoke("exec --devices nonesuch " + plain).failed(1, {"nonesuch"}));
    EXPECT_TRUE(yoke("exec " + plain, "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=data")
                    .failed(1, {"driver"}));
}

TEST_F(ExecCommand, ANestedCallKeepsTheRealDriversAndStartsNoThreadEarly) {
    const Outcome outcome = yoke("exec " + shell_word(YOKE_COMMAND) + " exec " + plain);
    EXPECT_THAT(outcome.out, testing::StartsWith("threads 1\nplatforms 1\nyoke ("));
    EXPECT_THAT(outcome.out, HasSubstr(sum));
    EXPECT_EQ(outcome.err, "");
}

TEST_F(ExecCommand, TheReportAddsUpAllProcessesAndSaysWhyALaunchStayedWhole) {
    const Outcome outcome = yoke(
        "exec --devices 0,0 --shares 1,3 --zero-copy 0 --report r.json --trace t.json sh -c \"cd "
        "data && " +
        plain + " && " + plain + '"');
    ASSERT_TRUE(outcome.succeeded());
    EXPECT_THAT(outcome.out, HasSubstr(sum));
    const json kernels = json::parse(contents(file("r.json"))).at("kernels");
    ASSERT_EQ(kernels.size(), 2U);
    EXPECT_EQ(kernels[0].at("name"), "count");
    EXPECT_EQ(kernels[0].at("divided"), 2);
    EXPECT_EQ(kernels[0].at("devices").at(1).at("share"), 0.75);
    EXPECT_EQ(kernels[1].at("launches"), 2);
    EXPECT_THAT(kernels[1].at("why_whole").get<std::string>(), HasSubstr("'a' is"));
    EXPECT_THAT(json::parse(contents(file("t.json"))).dump(), HasSubstr("follow"));
}

TEST_F(ExecCommand, TheAnalyserWorksInAProgramThatIgnoresItsChildren) {
    const std::string exec = "exec --devices 0,0 --shares 1,3 --cache-dir '' --report r.json ";
    // PoCL's linker does not, so a first run fills PoCL's cache.
    ASSERT_TRUE(yoke(exec + plain).succeeded());
    EXPECT_THAT(yoke(exec + "env --ignore-signal=CHLD " + plain).out, HasSubstr(sum));
    EXPECT_EQ(json::parse(contents(file("r.json"))).at("kernels").at(0).at("divided"), 1);
}

TEST_F(ExecCommand, DataThatFitsNowhereHasItsOwnCode) {
    const Outcome outcome = yoke("exec --zero-copy 0 --memory-limit 64K " + plain);
    EXPECT_THAT(outcome.out, HasSubstr("follow gives -4\n"));
    EXPECT_THAT(outcome.out, HasSubstr(sum));
    EXPECT_THAT(outcome.err, HasSubstr("YOKE_MEMORY_LIMIT"));
}

TEST_F(ExecCommand, RegisteredBesideOtherDriversItIsLeftOutOfItselfAndOfTheLibrary) {
    const std::string drivers =
        R"(echo "$YOKE_DRIVERS" | cut -d: -f1 >data/real.icd; cp "$OCL_ICD_VENDORS"yoke.icd data)";
    ASSERT_TRUE(yoke("exec sh -c " + shell_word(drivers)).succeeded());
    const std::string both = "env -u OCL_ICD_FILENAMES -u YOKE_DEVICES OCL_ICD_VENDORS=data/";
    EXPECT_THAT(run_program(YOKE_PLAIN_PROGRAM, "", both).out,
                testing::AllOf(HasSubstr("platforms 2\nyoke ("), HasSubstr(sum)));
    EXPECT_THAT(yoke("devices", both).out, testing::Not(HasSubstr("yoke (")));
}

}  // namespace
}  // namespace yoke::test
