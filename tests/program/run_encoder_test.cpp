// A kernel that runs in pieces reads the ids and sizes of the whole range, from few builds.

#include "program/run_encoder.hpp"

#include <set>
#include <string>
#include <vector>

#include "program/kernel_builds.hpp"
#include "support/internals.hpp"
#include "support/rig.hpp"
#include "support/scalar.hpp"

namespace yoke::detail::run_encoder_test {
namespace {

constexpr std::string_view range_macros =
#include "ranges.cl.inc"
    ;

constexpr std::string_view by_helpers = R"(
void record(global ulong* out, uint d);
size_t width_asked(void) { return get_global_size(0); }
#define RECORD_ONE(d) record(row + 8 * d, d)
void record(global ulong* out, uint d) { RECORD(out, d); }
kernel void callee(global ulong* row) { RECORD_ONE(2); }
kernel void k(global ulong* out, PARAMETERS) {
    global ulong* row = out + 24 * (PLACE);
    if (width_asked() != width) return;
    RECORD_ONE(0);
    record(row + 8, 1);
    callee(row);
})";

constexpr std::string_view by_macro = R"(
#define APPLY(function, argument) function(argument)
void record(global ulong* row) { RECORD_ALL(row); }
#define MAKE(name) \
    kernel void name(global ulong* out, PARAMETERS) { APPLY(record, out + 24 * (PLACE)); }
MAKE(k))";

/// A macro that names itself is not expanded, so the rewrite does not see this call.
constexpr std::string_view by_hidden_call = R"(
#define APPLY(function, argument) function(argument)
#define out out
void record(global ulong* row) { RECORD_ALL(row); }
kernel void k(global ulong* out, PARAMETERS) { APPLY(record, out + 24 * (PLACE)); })";

/// The built-ins' values, as OpenCL defines them, for a piece of the grid.
std::vector<std::uint64_t> expected_values(const Grid& grid, const Piece& piece) {
    std::vector<std::uint64_t> values;
    for (std::uint64_t z = piece[2].begin; z < piece[2].end; ++z) {
        for (std::uint64_t y = piece[1].begin; y < piece[1].end; ++y) {
            for (std::uint64_t x = piece[0].begin; x < piece[0].end; ++x) {
                const Sizes id{x, y, z};
                for (std::size_t d = 0; d < 3; ++d) {
                    const std::uint64_t at = id[d] - grid.offset[d];
                    values.insert(
                        values.end(),
                        {id[d], at % grid.group[d], at / grid.group[d], grid.size[d], grid.group[d],
                         grid.size[d] / grid.group[d], grid.offset[d], grid.dimensions});
                }
            }
        }
    }
    return values;
}

/// The kernel `k` of one of those texts, on one device.
class Pieces {
public:
    Pieces(const Device& device, std::string_view text)
        : backend_(Internals::source(device).open()),
          program_(source_from_text(std::string(range_macros).append(text), {.flags = "-Werror"}),
                   {backend_}, compiler_),
          builds_(program_, "k", program_.scan().features("k", {true})) {}

    /// Runs the grid's last two layers of groups, and gives the variant that did.
    Variant check(const Grid& grid, const DriverTraits& traits) {
        const std::size_t cut = grid.dimensions - 1;
        const Piece piece = grid.piece(cut, {grid.units(cut) - 2, grid.units(cut)});
        RunEncoder encoder(builds_.range_use(), traits, grid, false);
        std::shared_ptr<const Build> build = builds_.build(0, encoder.variant(false));
        if (!build) {
            encoder = {builds_.range_use(), traits, grid, false};
            build = builds_.build(0, encoder.variant(false));
        }
        built.insert(build);

        const std::vector<std::uint64_t> expected = expected_values(grid, piece);
        std::vector<std::uint64_t> values(expected.size());
        const std::uint64_t bytes = values.size() * sizeof(std::uint64_t);
        const BufferId out = backend_->allocate(bytes);
        for (const Tile& tile : encoder.tiles(piece)) {
            const Run run = encoder.encode(
                build->kernel("k")->id, tile,
                {out, bytes_of(piece[0].begin), bytes_of(piece[1].begin), bytes_of(piece[2].begin),
                 bytes_of(grid.size[0]), bytes_of(grid.size[1])});
            for (std::size_t d = 0; d < 3; ++d)
                EXPECT_LE(run.tile.offset[d] + run.tile.size[d] - 1, traits.max_global_offset);
            backend_->submit(0, run, {}, Tracking::none);
        }
        const Fence end = backend_->submit(
            0, Download{out, {0, bytes, 1, bytes}, reinterpret_cast<std::byte*>(values.data())}, {},
            Tracking::end);
        backend_->wait(end);
        backend_->collect(end);
        backend_->release(out);
        EXPECT_TRUE(values == expected)
            << backend_->info().name << ", " << grid.dimensions << "D, width " << grid.size[0];
        return encoder.variant(false);
    }

    RangeSource source_for(const Grid& grid) { return check(grid, backend_->driver()).range; }

    std::set<std::shared_ptr<const Build>> built;

private:
    Log log_{LogLevel::error, {}};
    Trace trace_{{}, {}};
    Compiler compiler_{{}, log_, trace_};
    std::shared_ptr<Backend> backend_;
    BuiltProgram program_;
    KernelBuilds builds_;
};

// The narrow, far pieces of the long ranges are those that PoCL's optimiser makes assumptions on.
const Grid line{1, {7, 0, 0}, {48 * 5, 1, 1}, {48, 1, 1}};
const Grid long_line{1, {100001, 0, 0}, {48 * 2800, 1, 1}, {48, 1, 1}};
const Grid plane{2, {2, 5, 0}, {6, 18, 1}, {3, 3, 1}};
const Grid other_plane{2, {9, 100, 0}, {9, 120, 1}, {3, 3, 1}};
const Grid box{3, {1, 2, 3}, {4, 3, 12}, {2, 1, 2}};
const Grid other_box{3, {0, 0, 70000}, {6, 2, 80000}, {2, 1, 2}};

TEST(RunEncoder, HelpersTakeTheRangeAsArgumentsFromOneBuildForEachDimensionality) {
    for (const Device& device : Devices::all()) {
        Pieces pieces(device, by_helpers);
        for (const Grid& grid : {line, long_line, plane, other_plane, box, other_box})
            EXPECT_EQ(pieces.source_for(grid), RangeSource::arguments);
        EXPECT_EQ(pieces.built.size(), 3U);

        const Variant windows = pieces.check(long_line, {.max_global_offset = 1023});
        EXPECT_EQ(windows.range, RangeSource::arguments);
        EXPECT_EQ(windows.window_bits, 9);
    }
}

TEST(RunEncoder, AKernelWithACallThatTheRewriteMissesTakesItInSpareDimensionsWhileThereAreAny) {
    for (const Device& device : Devices::all()) {
        Pieces pieces(device, by_hidden_call);
        for (const Grid& grid : {line, long_line, plane, other_plane})
            EXPECT_EQ(pieces.source_for(grid), RangeSource::spare_dimensions);
        EXPECT_EQ(pieces.built.size(), 2U);
        EXPECT_EQ(pieces.source_for(box), RangeSource::constants);
    }
}

TEST(RunEncoder, AKernelThatMacrosMakeTakesItAsArguments) {
    for (const Device& device : Devices::all())
        EXPECT_EQ(Pieces(device, by_macro).source_for(box), RangeSource::arguments);
}

TEST(RunEncoder, AWholeLaunchIsUnchangedUnlessItTakesSeveralCommands) {
    const RangeUse use{.size = true, .takes_arguments = true};
    const DriverTraits traits;
    const RunEncoder whole(use, traits, plane, true);
    EXPECT_TRUE(whole.is_unchanged());
    EXPECT_EQ(whole.variant(false), Variant{});
    EXPECT_EQ(RunEncoder({}, traits, plane, false).variant(false), Variant{});

    const Grid with_tail{1, {}, {100, 1, 1}, {64, 1, 1}};
    const DriverTraits few_groups{.command_limits = {.groups = 4}};
    for (const RunEncoder& cut :
         {RunEncoder(use, traits, with_tail, true), RunEncoder(use, few_groups, plane, true)}) {
        EXPECT_FALSE(cut.is_unchanged());
        EXPECT_EQ(cut.variant(false).range, RangeSource::arguments);
    }
}

TEST(RunEncoder, CompilesInOnlyWhatFitsNowhereElse) {
    const DriverTraits narrow{.max_global_offset = 0x7fffffff};
    const auto compiles_in = [&](RangeUse use, const Grid& grid) {
        return RunEncoder(use, narrow, grid, false).compiles_range_in();
    };
    const RangeUse spare{.size = true, .takes_spare_dimensions = true};
    EXPECT_FALSE(compiles_in(spare, {2, {}, {32767, 32767, 1}}));
    EXPECT_TRUE(compiles_in(spare, {2, {}, {32768, 2, 1}}));
    EXPECT_TRUE(compiles_in(spare, {1, {1ULL << 31, 0, 0}, {64, 1, 1}}));
    EXPECT_TRUE(compiles_in({.size = true}, line));
    EXPECT_TRUE(compiles_in({.offset = true}, box));
    EXPECT_FALSE(compiles_in({.offset = true}, {3, {}, {4, 4, 4}}));
}

}  // namespace
}  // namespace yoke::detail::run_encoder_test
