#include "check/check.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "check/poison.hpp"
#include "check/scratch_run.hpp"
#include "check/violation_report.hpp"

namespace yoke::detail {
namespace {

/// Every run copies all the arrays, so large ones are tried in fewer pieces.
constexpr std::uint64_t bytes_over_all_pieces = std::uint64_t{64} << 20;
constexpr std::uint64_t min_pieces = 4;
constexpr std::uint64_t max_pieces = 64;

/// Results that vary by chance pass each confirmation at most one time in four.
constexpr int confirmations = 12;

/// Some bytes of each use.
using Regions = std::vector<Region>;

std::optional<ByteLocation> first_difference(const Contents& a, const Contents& b,
                                             const Regions& within) {
    for (std::size_t use = 0; use < within.size(); ++use) {
        for (const Interval run : within[use].runs()) {
            const std::byte* const first = a[use].data() + run.begin;
            const std::byte* const other = b[use].data() + run.begin;
            if (std::memcmp(first, other, run.size()) == 0) continue;
            const std::byte* const found = std::mismatch(first, first + run.size(), other).first;
            return ByteLocation{use, static_cast<std::uint64_t>(found - a[use].data())};
        }
    }
    return std::nullopt;
}

/// `to`, with what comes before a spot taken from `from`.
Contents spliced(const Contents& from, Contents to, ByteLocation end) {
    std::copy_n(from.begin(), end.use, to.begin());
    std::copy_n(from[end.use].begin(), std::min(end.byte, from[end.use].size()),
                to[end.use].begin());
    return to;
}

/// The experiments on one piece of a launch.
class PieceCheck {
public:
    PieceCheck(const PreparedLaunch& launch, ScratchRun& scratch, const Contents& start,
               Interval units)
        : launch_(launch), scratch_(scratch), start_(start), units_(units), usual_(run(start)) {
        for (const SplitAnalysis::Use& use : launch.analysis->uses)
            touches_.push_back(use.footprint.touch(launch.analysis->piece(units)));
        const Contents again = run(start);
        for (std::size_t use = 0; use < start.size(); ++use) {
            const AccessRegions& touch = touches_[use];
            forbidden_.push_back(Region(Interval{0, start[use].size()}) - touch.written);
            results_.push_back(again[use] == usual_[use] ? touch.written : Region());
        }
    }

    [[nodiscard]] std::optional<CheckFailure> find() const {
        if (auto found = stray_write(start_, usual_)) return found;
        for (const Poison poison : {Poison::zeros, Poison::ones, Poison::rotated}) {
            if (auto found = try_poison(poison)) return found;
        }
        // Private copies are made only for a launch that is divided.
        for (std::size_t use = 0; use < start_.size() && launch_.analysis->divisible(); ++use) {
            if (auto found = try_reduction(use)) return found;
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] Contents run(const Contents& start) const { return scratch_.run(units_, start); }

    [[nodiscard]] bool is_usual(const Contents& end) const {
        return !first_difference(end, usual_, results_);
    }

    [[nodiscard]] std::optional<CheckFailure> stray_write(const Contents& start,
                                                          const Contents& end) const {
        const auto spot = first_difference(start, end, forbidden_);
        if (!spot) return std::nullopt;
        return CheckFailure{CheckFailure::Kind::write, *spot};
    }

    /// A poison also shows a store of the value that was there before. Reads are looked for first,
    /// since a poison that is read may send a store astray.
    [[nodiscard]] std::optional<CheckFailure> try_poison(Poison poison) const {
        Contents altered;
        for (std::size_t use = 0; use < start_.size(); ++use) {
            altered.push_back(
                with_poison(start_[use], element_type(launch_, use), touches_[use], poison));
        }
        const Contents end = run(altered);
        if (!is_usual(end)) {
            if (auto found = stray_read(altered)) return found;
        }
        return stray_write(altered, end);
    }

    /// Alters more and more of the arrays, to find the element with which the results change.
    [[nodiscard]] std::optional<CheckFailure> stray_read(const Contents& altered) const {
        const auto matters_before = [&](ByteLocation end) {
            return !is_usual(run(spliced(altered, start_, end)));
        };
        std::size_t use = 0;
        while (use + 1 < start_.size() && !matters_before({use + 1, 0})) ++use;

        const std::uint64_t size = element_type(launch_, use).size;
        Interval suspects{0, divide_up(start_[use].size(), size)};
        while (suspects.size() > 1) {
            const std::uint64_t middle = suspects.begin + suspects.size() / 2;
            (matters_before({use, middle * size}) ? suspects.end : suspects.begin) = middle;
        }
        const Interval element{suspects.begin * size, suspects.end * size};
        for (int i = 0; i < confirmations; ++i) {
            if (matters_before({use, element.begin}) || !matters_before({use, element.end})) {
                return std::nullopt;
            }
        }
        return CheckFailure{kind_of_read(altered, use, element), {use, element.begin}};
    }

    [[nodiscard]] CheckFailure::Kind kind_of_read(const Contents& altered, std::size_t use,
                                                  Interval element) const {
        Regions overwritten(start_.size());
        overwritten[use] = (touches_[use].written - touches_[use].needed) & element;
        if (overwritten[use].empty()) return CheckFailure::Kind::read;
        const bool changes = first_difference(start_, usual_, overwritten) ||
                             first_difference(altered, run(altered), overwritten);
        return changes ? CheckFailure::Kind::read_before_set : CheckFailure::Kind::not_set;
    }

    /// The old values are often the identity, which proves nothing, so the piece's own totals serve
    /// as old values too.
    [[nodiscard]] std::optional<CheckFailure> try_reduction(std::size_t use) const {
        const auto& policy = launch_.analysis->uses[use].merge;
        const auto* reduce = policy ? std::get_if<MergeByReduction>(&*policy) : nullptr;
        if (reduce == nullptr) return std::nullopt;
        Regions compared = results_;
        // Floats round differently in another order.
        if (reduce->scalar == Scalar::f32 || reduce->scalar == Scalar::f64) compared[use] = {};

        Contents start = start_;
        for (const Contents* old : {&start_, &usual_}) {
            start[use] = (*old)[use];
            if (const auto spot = merge_error(start, use, compared)) {
                return CheckFailure{CheckFailure::Kind::reduction, *spot, use};
            }
        }
        return std::nullopt;
    }

    /// Where accumulating into a private copy, time after time, gives other results.
    [[nodiscard]] std::optional<ByteLocation> merge_error(const Contents& start, std::size_t use,
                                                          const Regions& compared) const {
        const Contents direct = run(start);
        std::optional<ByteLocation> spot;
        for (int i = 0; i < confirmations; ++i) {
            spot = first_difference(direct, scratch_.run(units_, start, use), compared);
            if (!spot || first_difference(direct, run(start), compared)) return std::nullopt;
        }
        return spot;
    }

    const PreparedLaunch& launch_;
    ScratchRun& scratch_;
    const Contents& start_;
    Interval units_;
    Contents usual_;  ///< What the piece makes of `start_`.
    std::vector<AccessRegions> touches_;
    Regions forbidden_;  ///< What it must not write.
    Regions results_;    ///< What it may write, in the arrays that two runs agree on.
};

std::uint64_t count_pieces(const PreparedLaunch& launch, const Contents& contents) {
    if (!launch.analysis->divisible()) return 1;
    std::uint64_t bytes = 1;
    for (const auto& array : contents) bytes += array.size();
    return std::min(launch.analysis->units(),
                    std::clamp(bytes_over_all_pieces / bytes, min_pieces, max_pieces));
}

}  // namespace

void check_footprints(Scheduler& scheduler, PieceIssuer& pieces, Launcher& launcher,
                      const LaunchOnArrays& prepared, const Log& log) {
    const PreparedLaunch& launch = *prepared.launch;
    if (launch.uses.empty() || product(launch.grid.size) == 0) return;
    const auto skip = [&](std::string_view why) {
        log(LogLevel::warning, "kernel '{}' is not checked: {}", launch.kernel->name, why);
    };
    if (launch.kernel->prints) return skip("a trial would print its lines again");
    if (launch.kernel->features.program_state) {
        return skip("a trial would change its program's global variables");
    }
    ScratchRun scratch(scheduler, pieces, launcher, prepared);
    if (!scratch.fits()) return skip("its arrays do not fit the device whole");
    const std::optional<Contents> start = scratch.current_contents();
    if (!start) return skip("the contents of an array are not to be had");

    const std::uint64_t units = launch.analysis->units();
    Interval piece;
    for (std::uint64_t left = count_pieces(launch, *start); left > 0; --left) {
        piece = {piece.end, piece.end + (units - piece.end) / left};
        if (const auto failure = PieceCheck(launch, scratch, *start, piece).find()) {
            refuse(launch, piece, *failure);
        }
    }
}

}  // namespace yoke::detail
