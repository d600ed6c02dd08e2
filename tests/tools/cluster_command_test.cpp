// Whole jobs under mpirun: the command, the example, and programs that end badly.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "support/process.hpp"

namespace yoke::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class ClusterCommand : public CommandTest {
protected:
    /// Status 124 says that the job did not end by itself.
    static std::string mpirun(int ranks) {
        return "YOKE_DEVICES=cpu timeout 120 " YOKE_MPIRUN " -n " + std::to_string(ranks);
    }

    const std::string axpy =
        "run data/kernels.cl axpy --cluster --global 24 --local 4 a=2 x=data/ramp.npy y=zeros:24 "
        "--access x=split --access y=split --save y=y.npy ";
};

TEST_F(ClusterCommand, DevicesListsEveryRanksOnce) {
    const Outcome outcome = yoke("devices --cluster --json", mpirun(3));
    ASSERT_TRUE(outcome.succeeded());
    const json devices = json::parse(outcome.out).at("devices");
    EXPECT_EQ(devices.front().at("rank"), 0);
    EXPECT_EQ(devices.back().at("rank"), 2);
    EXPECT_EQ(devices.back().at("host"), detail::host_name());
}

TEST_F(ClusterCommand, RunNeedsItsFilesOnRankZeroAlone) {
    std::filesystem::create_directory(file("elsewhere"));
    const std::string arguments = axpy + "--devices cpu --shares 1,1 --repeat 5 --report r.json";
    ASSERT_TRUE(
        yoke(arguments + " : -n 1 --wdir elsewhere " + shell_word(YOKE_COMMAND) + " " + arguments,
             mpirun(1))
            .succeeded());
    EXPECT_EQ(read_values<float>(file("y.npy")), ramp<float>(24, 0, 10));
    EXPECT_EQ(json::parse(contents(file("r.json"))).at("devices").at(1).at("items"), 60);
}

TEST_F(ClusterCommand, AFailureOrWrongUsageIsReportedOnce) {
    for (const auto& [arguments, status, text] :
         {std::tuple("run absent.cl k --cluster --global 1", 1, "absent.cl"),
          std::tuple("devices --cluster --jsno", 2, "--jsno")}) {
        const Outcome outcome = yoke(arguments, mpirun(2));
        EXPECT_TRUE(outcome.failed(status, {text}));
        EXPECT_EQ(outcome.err.find(text), outcome.err.rfind(text)) << outcome.err;
    }
}

TEST_F(ClusterCommand, AKilledRankFailsTheJobAndLeavesNoFile) {
    const std::string arguments = axpy + "--devices 0 --shares 1,1 --fold 0 --repeat 2000000000";
    const Outcome outcome =
        yoke(arguments + " : -n 1 timeout -s KILL 3 " + shell_word(YOKE_COMMAND) + " " + arguments,
             mpirun(1));
    EXPECT_THAT(outcome.status, testing::Not(testing::AnyOf(0, 124))) << outcome.err;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
        EXPECT_EQ(entry.path().filename(), "data");
}

TEST_F(ClusterCommand, AnExceptionOnRankZeroEndsTheJobWithItsWorkUndone) {
    EXPECT_TRUE(run_program(YOKE_FAILING_JOB, "catch", mpirun(2)).failed(3, {"rank 0 gives up"}));
    const Outcome uncaught = run_program(YOKE_FAILING_JOB, "", mpirun(2));
    EXPECT_THAT(uncaught.status, testing::Not(testing::AnyOf(0, 124)));
    EXPECT_THAT(uncaught.err, HasSubstr("rank 0 gives up"));
}

TEST_F(ClusterCommand, ExecRunsItsProgramOnceOnTheDevicesOfAllRanks) {
    const std::string plain = shell_word(YOKE_PLAIN_PROGRAM);
    const Outcome outcome = yoke("exec --cluster --shares 1,1 --report r.json " + plain, mpirun(2));
    ASSERT_TRUE(outcome.succeeded());
    EXPECT_THAT(outcome.out,
                testing::MatchesRegex("threads 1.platforms 1.yoke \\(2 x [^\n]*.sum 196603."));
    EXPECT_EQ(
        json::parse(contents(file("r.json"))).at("kernels").at(0).at("devices").at(1).at("share"),
        0.5);
}

TEST_F(ClusterCommand, ExecEndsTheJobOfAProgramThatUsesNoDevice) {
    const Outcome outcome = yoke("exec --cluster echo once", mpirun(2));
    EXPECT_TRUE(outcome.succeeded());
    EXPECT_EQ(outcome.out, "once\n");
    EXPECT_TRUE(yoke("exec --cluster ./absent", mpirun(2)).failed(127, {"absent"}));
}

#ifdef YOKE_HEAT_EXAMPLE
TEST_F(ClusterCommand, TheHeatExampleRunsWithAndWithoutMpirun) {
    // scripts/sanitize has mpirun set a variable for ranks, which a lone one needs too.
    const std::string alone = R"(env ${OMPI_MCA_mca_base_env_list:+"$OMPI_MCA_mca_base_env_list"})"
                              " OMPI_MCA_oob_tcp_if_include=lo";
    for (const std::string& launcher : {mpirun(3), alone}) {
        const Outcome outcome = run_program(YOKE_HEAT_EXAMPLE, "", launcher);
        EXPECT_TRUE(outcome.succeeded());
        EXPECT_THAT(outcome.out, HasSubstr("matches"));
    }
}
#endif

}  // namespace
}  // namespace yoke::test
