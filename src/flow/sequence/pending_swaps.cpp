#include "flow/sequence/pending_swaps.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "runtime/arrays.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

const ArrayState& state_of(const AnyArray& array) {
    const ArrayHandle& handle = *Internals::handle(array);
    if (handle.is_released()) throw ArgumentError("an array of a swap has been released");
    return *handle.state();
}

void require_no_views(const AnyArray& array) {
    if (state_of(array).views.empty()) return;
    throw ArgumentError("a swap conflicts with a live view of the array; let the view end first");
}

/// Exchanges two arrays' memory, unless either must keep its own.
bool trade_memory(const AnyArray& a, const AnyArray& b) {
    const auto guard = core_of(*Internals::handle(a))->scheduler.lock();
    require_swappable(a, b);
    require_no_views(a);
    require_no_views(b);
    const ArrayState& first = state_of(a);
    const ArrayState& second = state_of(b);
    if (first.kind != ArrayState::Kind::owned || second.kind != ArrayState::Kind::owned ||
        first.zero_copy != second.zero_copy) {
        return false;
    }
    ArrayHandle& other = *Internals::handle(b);
    other.replace_state(Internals::handle(a)->replace_state(other.state()));
    return true;
}

AnyArray spare_like(const AnyArray& array) {
    const std::shared_ptr<Core>& core = core_of(*Internals::handle(array));
    return handle_to(core, make_array(*core, array.element_type(), array.size()));
}

void exchange(const AnyArray& a, const AnyArray& b, std::vector<JobPtr>& copies) {
    if (trade_memory(a, b)) return;
    const AnyArray spare = spare_like(a);
    copies.push_back(Internals::job(spare.copy_from(a)));
    copies.push_back(Internals::job(a.copy_from(b)));
    copies.push_back(Internals::job(b.copy_from(spare)));
}

}  // namespace

bool is_same(const AnyArray& a, const AnyArray& b) {
    return Internals::handle(a) == Internals::handle(b);
}

void require_swappable(const AnyArray& a, const AnyArray& b) {
    const ArrayState& first = state_of(a);
    const ArrayState& second = state_of(b);
    if (first.type != second.type || first.size != second.size) {
        throw ArgumentError(fmt::format(
            "an array of {} {} cannot be swapped with one of {} {}; they need one type and size",
            first.size / first.type.size, first.type.name(), second.size / second.type.size,
            second.type.name()));
    }
    if (first.read_only || second.read_only) {
        throw ArgumentError("an array that wraps const memory is read-only, and cannot be swapped");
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
        if (auto* argument = std::get_if<ArrayArgument>(&binding))
            argument->memory = holder_of(std::get<AnyArray>(argument->memory));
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
        require_swappable(each.array, each.holder);
        require_no_views(each.array);
    }
}

}  // namespace yoke::detail
