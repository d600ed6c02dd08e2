#include "flow/sequence/pending_swaps.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "runtime/arrays.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

const ArrayHandle& swapped_handle(const AnyArray& array) {
    const ArrayHandle& handle = *Internals::handle(array);
    if (handle.is_released()) throw ArgumentError("an array of a swap has been released");
    return handle;
}

void require_no_views(const AnyArray& array) {
    const ArrayHandle& handle = swapped_handle(array);
    const auto is_in_the_way = [&](const ArrayState::LiveView& view) {
        return view.bytes.overlaps(handle.bytes());
    };
    if (std::ranges::none_of(handle.state()->views, is_in_the_way)) return;
    throw ArgumentError("a swap conflicts with a live view of the array; let the view end first");
}

[[noreturn]] void refuse_unlike(const ArrayHandle& a, const ArrayHandle& b) {
    throw ArgumentError(fmt::format(
        "an array of {} {} cannot be swapped with one of {} {}; they need one type and size",
        a.count(), a.type().name(), b.count(), b.type().name()));
}

/// Whatever their types, since two swaps may name one array as two types.
void require_exchangeable(const AnyArray& a, const AnyArray& b) {
    const ArrayHandle& first = swapped_handle(a);
    const ArrayHandle& second = swapped_handle(b);
    if (first.bytes().size() != second.bytes().size()) refuse_unlike(first, second);
    if (first.state()->image != second.state()->image)
        throw ArgumentError("an image can be swapped only with one of its kind, size and format");
    if (first.state()->read_only || second.state()->read_only) {
        throw ArgumentError("an array that wraps const memory is read-only, and cannot be swapped");
    }
}

/// Exchanges two arrays' memory, unless either must keep its own.
bool trade_memory(const AnyArray& a, const AnyArray& b) {
    ArrayHandle& one = *Internals::handle(a);
    ArrayHandle& other = *Internals::handle(b);
    const auto guard = core_of(one)->scheduler.lock();
    require_exchangeable(a, b);
    require_no_views(a);
    require_no_views(b);
    const ArrayState& first = *one.state();
    const ArrayState& second = *other.state();
    if (first.kind != ArrayState::Kind::owned || second.kind != ArrayState::Kind::owned ||
        first.zero_copy != second.zero_copy || first.type != second.type || !one.has_all_bytes() ||
        !other.has_all_bytes()) {
        return false;
    }
    other.replace_state(one.replace_state(other.state()));
    return true;
}

AnyArray spare_like(const AnyArray& array) {
    const std::shared_ptr<Core>& core = core_of(*Internals::handle(array));
    return handle_to(core, make_array(*core, array.element_type(), array.size()));
}

void exchange(const AnyArray& a, const AnyArray& b, std::vector<JobPtr>& copies) {
    if (trade_memory(a, b)) return;
    const bool are_alike = a.element_type() == b.element_type();
    const AnyArray first = are_alike ? a : a.as<std::byte>();
    const AnyArray second = are_alike ? b : b.as<std::byte>();
    const AnyArray spare = spare_like(first);
    copies.push_back(Internals::job(spare.copy_from(first)));
    copies.push_back(Internals::job(first.copy_from(second)));
    copies.push_back(Internals::job(second.copy_from(spare)));
}

/// Swapped arrays are the same or disjoint, so one that overlaps a whole array is all of it.
bool is_same(const AnyArray& a, const AnyArray& b) {
    const ArrayHandle& first = *Internals::handle(a);
    const ArrayHandle& second = *Internals::handle(b);
    return &first.owner() == &second.owner() &&
           (!first.slice() || !second.slice() || first.slice() == second.slice());
}

}  // namespace

void require_swappable(const AnyArray& a, const AnyArray& b) {
    const ArrayHandle& first = swapped_handle(a);
    const ArrayHandle& second = swapped_handle(b);
    if (first.type() != second.type()) refuse_unlike(first, second);
    require_exchangeable(a, b);
}

void require_undivided_by(const AnyArray& swapped, std::span<const ArrayExtent> extents) {
    const ArrayHandle& handle = *Internals::handle(swapped);
    if (!handle.slice() || handle.is_released()) return;
    const Interval part = *handle.slice();
    for (const ArrayExtent& extent : extents) {
        if (extent.whole != handle.whole()) continue;
        const Interval used = extent.bytes();
        if (!part.overlaps(used) || part.contains(used)) continue;
        throw ArgumentError(fmt::format(
            "the sequence swaps bytes {} to {} of an array, and also takes bytes {} to {} as one; "
            "keep each argument inside a swapped part or outside it",
            part.begin, part.end, used.begin, used.end));
    }
}

AnyArray& PendingSwaps::entry(const AnyArray& array) {
    for (Entry& each : entries_) {
        if (is_same(each.array, array)) return each.holder;
    }
    return entries_.emplace_back(Entry{array, array}).holder;
}

AnyArray PendingSwaps::holder_of(const AnyArray& array) const {
    for (const Entry& each : entries_) {
        if (is_same(each.array, array)) return each.holder;
    }
    return array;
}

void PendingSwaps::swap(const AnyArray& a, const AnyArray& b) {
    const auto is_empty_part = [](const AnyArray& array) {
        const std::optional<Interval>& slice = Internals::handle(array)->slice();
        return slice && slice->empty();
    };
    if (is_empty_part(a) || is_empty_part(b)) return;
    AnyArray holder_of_a = holder_of(a);
    AnyArray holder_of_b = std::exchange(entry(b), std::move(holder_of_a));
    entry(a) = std::move(holder_of_b);
}

PendingSwaps PendingSwaps::then(const PendingSwaps& later) const {
    PendingSwaps both = *this;
    for (const Entry& each : later.entries_) both.entry(each.array) = holder_of(each.holder);
    return both;
}

void PendingSwaps::recast(std::vector<Binding>& bindings) const {
    for (Binding& binding : bindings) {
        auto* argument = std::get_if<ArrayArgument>(&binding);
        if (argument == nullptr) continue;
        const ArrayHandle* whole = Internals::handle(std::get<AnyArray>(argument->memory)).get();
        std::optional<Interval>& slice = argument->slice;
        const auto found = std::ranges::find_if(entries_, [&](const Entry& each) {
            const ArrayHandle& swapped = *Internals::handle(each.array);
            return &swapped.owner() == whole &&
                   (!slice || !swapped.slice() || swapped.slice()->contains(*slice));
        });
        if (found == entries_.end()) continue;
        const ArrayExtent holder = ArrayExtent::of(found->holder);
        argument->memory = Internals::array(holder.whole);
        if (slice) {
            const std::uint64_t begin =
                slice->begin - ArrayExtent::of(found->array).begin() + holder.begin();
            slice = Interval{begin, begin + slice->size()};
        } else {
            slice = holder.slice;
        }
    }
}

bool PendingSwaps::is_settled() const {
    return std::ranges::all_of(entries_,
                               [](const Entry& each) { return is_same(each.array, each.holder); });
}

std::vector<JobPtr> PendingSwaps::settle() const {
    std::vector<JobPtr> copies;
    for (auto each = entries_.begin(); each != entries_.end(); ++each) {
        // What an array that is already settled once held has gone on to that array's holder.
        AnyArray holder = each->holder;
        while (std::any_of(entries_.begin(), each,
                           [&](const Entry& settled) { return is_same(settled.array, holder); })) {
            holder = holder_of(holder);
        }
        if (!is_same(each->array, holder)) exchange(each->array, holder, copies);
    }
    return copies;
}

void PendingSwaps::require_possible() const {
    for (const Entry& each : entries_) {
        require_exchangeable(each.array, each.holder);
        require_no_views(each.array);
    }
}

void PendingSwaps::require_undivided(std::span<const ArrayExtent> extents) const {
    for (const Entry& each : entries_) require_undivided_by(each.array, extents);
}

bool PendingSwaps::has_parts() const {
    return std::ranges::any_of(entries_, [](const Entry& each) {
        return Internals::handle(each.array)->whole() != nullptr;
    });
}

}  // namespace yoke::detail
