#include <unistd.h>

#include <array>
#include <filesystem>

#include <gtest/gtest.h>

#include "generator.hpp"
#include "runner_under_test.hpp"

namespace yoke::fl::reference {
namespace {

/// Building kernels takes nearly all the time, so each shape of script is run several times over,
/// with other literals, sizes and seeds.
class RandomScripts : public testing::Test {
protected:
    void SetUp() override { std::filesystem::create_directories(folder_); }
    void TearDown() override { std::filesystem::remove_all(folder_); }

    void try_shapes(const KernelTable& kernel_table, std::uint32_t shapes, Way way) const {
        constexpr std::array<Size, 5> sizes{{{61, 45}, {1, 1}, {3, 37}, {16, 8}, {67, 2}}};
        const RunnerUnderTest yoke(way);
        for (std::uint32_t shape = 0; shape < shapes * rounds(); ++shape) {
            for (std::uint32_t variant = 0; variant < sizes.size(); ++variant) {
                const std::uint32_t seed = shape * 100 + variant;
                const std::string text =
                    random_script(kernel_table, {shape, seed, sizes[variant]}, folder_);
                const std::string fault =
                    yoke.disagreement(text, Dice(seed).image(sizes[variant]), seed);
                if (fault.empty()) continue;
                ADD_FAILURE() << way.name() << ", seed " << seed << ":\n" << fault << text;
                break;
            }
        }
        EXPECT_TRUE(yoke.used_every_device());
    }

private:
    std::filesystem::path folder_ =
        std::filesystem::temp_directory_path() / ("yoke-fl-random-" + std::to_string(getpid()));
};

TEST_F(RandomScripts, OfEveryBuiltinAgreeWithTheReference) {
    try_shapes(KernelTable::whole(), 8, {});
}

TEST_F(RandomScripts, OfFewBuiltinsAgreeFusedOrNotAndDividedOrNot) {
    for (const bool divided : {false, true})
        for (const bool fused : {true, false})
            try_shapes(KernelTable::small(), 2, {.fused = fused, .divided = divided});
}

TEST_F(RandomScripts, OfEveryBuiltinAgreeUnfusedOrDivided) {
    if (rounds() == 1) GTEST_SKIP() << "it builds many kernels: set YOKE_FL_ROUNDS to 2 or more";
    try_shapes(KernelTable::whole(), 8, {.fused = true, .divided = true});
    try_shapes(KernelTable::whole(), 8, {.fused = false});
}

}  // namespace
}  // namespace yoke::fl::reference
