#include <cstdlib>
#include <filesystem>

#include <gtest/gtest.h>

#include "runner_under_test.hpp"

namespace yoke::fl::reference {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> scripts_in(const fs::path& folder) {
    std::vector<fs::path> scripts;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
        if (entry.path().extension() == ".fl") scripts.push_back(entry.path());
    return scripts;
}

/// The cases' pictures were made by OpenFL, and are kept outside the repository.
void try_cases(Way way) {
    const char* chosen = std::getenv("YOKE_FL_CASES");
    const fs::path folder = chosen != nullptr ? chosen : YOKE_SOURCE_DIR "/../shared/fl-cases";
    if (chosen == nullptr && !fs::exists(folder))
        GTEST_SKIP() << folder << " is missing: set YOKE_FL_CASES to the folder of cases";

    const RunnerUnderTest yoke(way);
    yoke.runner().add_kernels(folder / "kernels");
    const Image input = Image::load(folder / "input.png");
    for (const fs::path& script : scripts_in(folder)) {
        const Image expected = Image::load(fs::path(script).replace_extension(".expected.png"));
        EXPECT_EQ(difference(yoke.runner().run(Script::load(script), input).image(), expected), "")
            << script;
    }
    EXPECT_TRUE(yoke.used_every_device());
}

TEST(OpenFlCases, MatchFusedOnOneDevice) {
    try_cases({});
}

TEST(OpenFlCases, MatchFusedOnThreeDevices) {
    try_cases({.divided = true});
}

TEST(OpenFlCases, MatchUnfusedOnOneDevice) {
    try_cases({.fused = false});
}

TEST(OpenFlCases, MatchUnfusedOnThreeDevices) {
    try_cases({.fused = false, .divided = true});
}

TEST(Gallery, EachScriptStillGivesItsPicture) {
    const fs::path pictures = YOKE_SOURCE_DIR "/docs/gallery";
    const RunnerUnderTest yoke({});
    const std::vector<fs::path> scripts = scripts_in(YOKE_SOURCE_DIR "/examples/fl");
    ASSERT_FALSE(scripts.empty());
    for (const fs::path& path : scripts) {
        const Script script = Script::load(path);
        const Result result = path.stem() == "photo"
                                  ? yoke.runner().run(script, Image::load(pictures / "lake.png"))
                                  : yoke.runner().run(script);
        const Image expected = Image::load(pictures / path.filename().replace_extension(".png"));
        EXPECT_EQ(difference(result.image(), expected), "") << path;
    }
}

}  // namespace
}  // namespace yoke::fl::reference
