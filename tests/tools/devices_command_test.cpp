#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <yoke/yoke.hpp>

#include "command.hpp"

namespace yoke::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using TopLevel = CommandTest;
using DevicesCommand = CommandTest;

TEST_F(TopLevel, HelpAndVersionGoToStandardOutput) {
    EXPECT_EQ(yoke("--version").out, "yoke " + std::string(version()) + "\n");
    const Outcome help = yoke("run --help");
    EXPECT_TRUE(help.succeeded());
    EXPECT_THAT(help.out, HasSubstr("--access"));
}

TEST_F(TopLevel, WrongUsageGivesStatusTwo) {
    EXPECT_TRUE(yoke("").failed(2, {"devices, exec, fl, kernels or run"}));
    EXPECT_TRUE(yoke("launch").failed(2, {"launch"}));
    EXPECT_TRUE(yoke("devices --jsno").failed(2, {"--jsno"}));
    EXPECT_TRUE(yoke("devices --pin-limit lots").failed(2, {"--pin-limit", "lots"}));
}

TEST_F(DevicesCommand, ListsWhatTheLibrarySees) {
    const DeviceInfo info = Devices::all()[0].info();
    EXPECT_THAT(yoke("devices").out, HasSubstr(info.name));
    const json listing = json::parse(yoke("devices --json").out);
    EXPECT_EQ(listing.at("devices").at(0).at("name"), info.name);
    EXPECT_EQ(listing.at("devices").at(0).at("local_memory"), info.local_memory);
    EXPECT_EQ(listing.at("skipped").size(), Devices::skipped().size());
}

TEST_F(DevicesCommand, TheFlagOverridesTheVariable) {
    const auto count = [&](const std::string& flags) {
        const Outcome outcome = yoke("devices --json " + flags, "YOKE_DEVICES=0,0,0");
        return json::parse(outcome.out).at("devices").size();
    };
    EXPECT_EQ(count(""), 3);
    EXPECT_EQ(count("--devices 0,0"), 2);
}

TEST_F(DevicesCommand, NoMatchIsAFailure) {
    EXPECT_TRUE(yoke("devices --devices abacus").failed(1, {"abacus"}));
}

TEST_F(DevicesCommand, WithoutADriverItSaysWhatToInstall) {
    std::filesystem::create_directory(file("vendors"));
    EXPECT_TRUE(yoke("devices", "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=vendors/")
                    .failed(1, {"pocl-opencl-icd"}));
}

TEST_F(DevicesCommand, RankPutsTheFastestFirst) {
    const json devices = json::parse(yoke("devices --json --rank --devices 0,0").out).at("devices");
    EXPECT_GE(devices.at(0).at("interactions_per_second"),
              devices.at(1).at("interactions_per_second"));
    EXPECT_GT(devices.at(1).at("interactions_per_second"), 0);
}

TEST_F(DevicesCommand, TheSelfTestCoversEachDeviceAndAllTogether) {
    const Outcome outcome = yoke("devices --json --test --devices 0,0");
    ASSERT_TRUE(outcome.succeeded()) << outcome.out;
    const json tests = json::parse(outcome.out).at("tests");
    EXPECT_EQ(tests.size(), 2 * 3 + 1);
    for (const json& test : tests) EXPECT_EQ(test.at("passed"), true) << test;
}

}  // namespace
}  // namespace yoke::test
