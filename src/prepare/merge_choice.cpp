#include "prepare/merge_choice.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

namespace yoke::detail {
namespace {

/// The elements that some writes of one kind go to.
struct WrittenElements {
    SharedElements shared;
    std::uint64_t lane = 1;  ///< The widest number in them, which must never be taken in parts.
    const Access* access = nullptr;
};

/// Only an order depends on a sign.
std::optional<MergeByReduction> reduction_by(const Access& access) {
    if (!access.reduction) return std::nullopt;
    if (access.reduction == Reduction::min || access.reduction == Reduction::max)
        return MergeByReduction{*access.reduction, access.scalar};
    return MergeByReduction{*access.reduction, access.size == 8 ? Scalar::u64 : Scalar::u32};
}

/// A box of one row has a pitch of zero.
Box box_over(Interval hull, std::uint64_t width, std::uint64_t pitch) {
    if (hull.size() == width) return {hull.begin, width};
    return {hull.begin, width, (hull.size() - width) / pitch + 1, pitch};
}

bool are_disjoint(const Box& a, const Box& b) {
    if (!a.hull().overlaps(b.hull())) return true;
    const std::uint64_t period = std::gcd(a.pitch, b.pitch);
    if (period == 0) return false;
    const std::uint64_t apart = (b.begin % period + period - a.begin % period) % period;
    return a.width <= apart && apart + b.width <= period;
}

/// Elements that hold both, and of which none overlaps another. Stores that would are cut into
/// parts that do not. Nothing if that would cut a number, or mix kinds.
std::optional<WrittenElements> joined(const WrittenElements& a, const WrittenElements& b) {
    if (a.shared.reduction != b.shared.reduction) return std::nullopt;
    const Box& x = a.shared.places;
    const Box& y = b.shared.places;
    std::uint64_t pitch = std::gcd(std::gcd(x.pitch, y.pitch),
                                   std::max(x.begin, y.begin) - std::min(x.begin, y.begin));
    std::uint64_t width = x.width;
    if (x.width != y.width || (pitch != 0 && pitch < width))
        width = pitch = std::gcd(pitch, std::gcd(x.width, y.width));
    const std::uint64_t lane = std::max(a.lane, b.lane);
    if (width < lane) return std::nullopt;
    return WrittenElements{
        {box_over(x.hull().hull(y.hull()), width, pitch), a.shared.reduction}, lane, a.access};
}

}  // namespace

std::variant<MergeChanges, MergeObstacle> choose_merge(DependenceTest& test, const Grid& grid,
                                                       std::size_t cut) {
    using enum MergeObstacle::Kind;
    if (const auto found = test.find_dependence(grid, cut))
        return MergeObstacle{dependence, found->write, found->read};
    if (!test.may_both_write(grid, cut)) return MergeChanges{};

    std::vector<WrittenElements> all;
    for (const auto& [access, places] : test.writes()) {
        const Interval some = places.elements_in(places.region.hull());
        if (some.empty()) continue;
        const Box box{places.phase + some.begin * places.stride, places.size, some.size(),
                      some.size() > 1 ? places.stride : 0};
        std::uint64_t lane =
            access->scalar == Scalar::opaque ? 1 : ElementType::of(access->scalar).size;
        if (access->is_to_image()) lane = places.size;
        const WrittenElements own{{box, reduction_by(*access)}, lane, access};
        std::optional<WrittenElements> grown = joined(own, own);
        const Access* unlike = access;
        while (grown) {
            const auto met = std::ranges::find_if(all, [&](const WrittenElements& earlier) {
                return !are_disjoint(earlier.shared.places, grown->shared.places);
            });
            if (met == all.end()) break;
            unlike = met->access;
            grown = joined(*grown, *met);
            all.erase(met);
        }
        if (!grown) return MergeObstacle{unlike_writes, access, unlike};
        all.push_back(*grown);
    }
    MergeChanges policy;
    for (const WrittenElements& each : all) policy.shared.push_back(each.shared);
    return policy;
}

}  // namespace yoke::detail
