// What a driver is asked to compile, and when.

#include "program/built_program.hpp"

#include <string>

#include "program/kernel_builds.hpp"
#include "support/internals.hpp"
#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::detail::built_program_test {
namespace {

using testing::HasSubstr;

constexpr std::string_view two_kernels = R"(
#warning mind the gap
typedef float real;
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void first(global real* x) {
    local real shared[8];
    shared[get_local_id(0)] = x[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_group_id(0)] = shared[1];
}
kernel void second(global int* x) { x[0] = 2; })";

class BuiltPrograms : public testing::Test {
protected:
    /// A device whose driver compiles every kernel for a binary, or does not.
    static std::shared_ptr<Backend> open(const std::shared_ptr<test::Spy>& spy, bool is_slow) {
        spy->disguise = [is_slow](DeviceInfo&, DriverTraits& traits) {
            traits.binary_compiles_all_kernels = is_slow;
            traits.build_identity = is_slow ? "slow" : "quick";
        };
        return Internals::source(test::spied(test::cpu(), spy)).open();
    }

    test::TempDir cache_;
    Log log_{LogLevel::error, {}};
    Trace trace_{{}, {}};
    Compiler compiler_{cache_.path(), log_, trace_};
    Source source_ = source_from_text(two_kernels, {});
    std::shared_ptr<test::Spy> slow_spy_ = std::make_shared<test::Spy>();
    std::shared_ptr<Backend> slow_ = open(slow_spy_, true);
};

TEST_F(BuiltPrograms, KeepNoBinaryThatWouldCompileEveryKernelAndVariantsHoldOneKernel) {
    const BuiltProgram cold(source_, {slow_}, compiler_);
    slow_spy_->builds = 0;
    BuiltProgram warm(source_, {slow_}, compiler_);
    EXPECT_EQ(slow_spy_->loads, 0);
    EXPECT_EQ(slow_spy_->builds, 1) << "the types of the parameters are in the cache";
    EXPECT_EQ(warm.signatures(), cold.signatures());

    KernelBuilds builds(warm, "second", warm.scan().features("second", {true}));
    EXPECT_THAT(builds.build(0, {.rebased = true})->kernels,
                testing::ElementsAre(testing::Key("second")));
}

TEST_F(BuiltPrograms, KeepTheSlowBinaryOfALoneKernelUnlessItUsesLocalMemory) {
    const auto is_kept = [&](std::string_view text) {
        const Source source = source_from_text(text, {});
        const BuiltProgram cold(source, {slow_}, compiler_);
        slow_spy_->loads = 0;
        const BuiltProgram warm(source, {slow_}, compiler_);
        return slow_spy_->loads > 0;
    };
    EXPECT_TRUE(is_kept("kernel void k(global int* x) { x[0] = 2; }"));
    EXPECT_FALSE(is_kept("kernel void k(global int* x, local int* given) { x[0] = *given; }"));
    EXPECT_FALSE(is_kept(two_kernels.substr(0, two_kernels.find("kernel void second"))));
}

TEST_F(BuiltPrograms, DeferASlowBuildBesideAQuickOneAndStillTellAllOfIt) {
    const auto quick = open(std::make_shared<test::Spy>(), false);
    const BuiltProgram cold(source_, {slow_, quick}, compiler_);
    slow_spy_->builds = 0;
    BuiltProgram warm(source_, {slow_, quick}, compiler_);
    EXPECT_EQ(slow_spy_->builds + slow_spy_->loads, 0);
    EXPECT_EQ(warm.find_original(0), nullptr);
    EXPECT_NE(warm.find_original(1), nullptr);

    EXPECT_THAT(warm.warnings(), HasSubstr("mind the gap"));
    EXPECT_EQ(warm.warnings(), cold.warnings());
    EXPECT_EQ(warm.parameters("first").at(0).type, ElementType::of<float>());
    const BuiltKernel& recorded = warm.original(0, "first");
    EXPECT_EQ(recorded.required_group, (Sizes{4, 2, 1}));
    EXPECT_EQ(recorded.local_memory, cold.original(0, "first").local_memory);
    EXPECT_EQ(recorded.max_group_size, cold.original(0, "first").max_group_size);

    const auto build = KernelBuilds(warm, "first", {}).build(0, {});
    EXPECT_EQ(slow_spy_->builds, 1);
    EXPECT_NE(build->kernel("first")->id, KernelId::none);
    EXPECT_EQ(warm.find_original(0), build);
}

TEST(BuildEntries, ThatAreCutShortAreErrors) {
    const BuildRecord record{{{"k", {}}}, {{"k", {"k", {}, {}, 64}}}, "careful"};
    const std::string text = serialise(record, "binary");
    const BuildEntry entry = parse_build_entry(text);
    EXPECT_EQ(entry.record.kernel("k")->max_group_size, 64U);
    EXPECT_EQ(entry.record.warnings + entry.binary, "carefulbinary");
    for (std::size_t size = 0; size < text.find("binary"); ++size)
        EXPECT_THROW((void)parse_build_entry(text.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace yoke::detail::built_program_test
