#include "recovery/manifest.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

/// Room for a full train of launches with a few numbers each.
constexpr std::size_t usual_launches = 512;
constexpr std::size_t usual_value_bytes = 16 * usual_launches;

/// Null unless the slot is a value.
auto* value_in(auto& slot) {
    return std::get_if<Bytes>(std::get_if<KernelArgument>(&slot));
}

}  // namespace

void Manifest::enter(Core& core, const TaskPtr& train, const Rider& rider, const Launch& launch) {
    if (train->manifest == nullptr) open(core, train);
    Manifest& manifest = *train->manifest;
    const auto seat = static_cast<std::uint32_t>(
        std::ranges::find_if(manifest.seats_,
                             [&](const Seat& each) { return manifest.fits(each, rider, launch); }) -
        manifest.seats_.begin());
    if (seat == manifest.seats_.size()) manifest.add_seat(core, train, rider, launch);
    manifest.order_.push_back(seat);
    for (const Launch::Slot& slot : launch.slots) {
        if (const Bytes* value = value_in(slot))
            manifest.values_.insert(manifest.values_.end(), value->begin(), value->end());
    }
}

void Manifest::open(Core& core, const TaskPtr& train) {
    const auto manifest = std::make_shared<Manifest>();
    manifest->order_.reserve(usual_launches);
    manifest->values_.reserve(usual_value_bytes);
    const RedoRecordPtr deed = core.transfers.journal().open(
        {.uses = {},
         .redo = [&core, manifest](Retry& retry) { return manifest->redo(core, retry); },
         .device = train->device});
    manifest->deed_ = deed.get();
    RedoLog::assign(deed, train);
    train->manifest = manifest.get();
}

bool Manifest::fits(const Seat& seat, const Rider& rider, const Launch& launch) const {
    return seat.work.launch == rider.pattern &&
           std::ranges::equal(seat.uses, launch.uses, [&](std::size_t at, const Launch::Use& use) {
               return deed_->uses[at].array == use.array;
           });
}

void Manifest::add_seat(Core& core, const TaskPtr& train, const Rider& rider,
                        const Launch& launch) {
    const Piece ids = rider.pattern->grid.whole();
    Seat seat{{rider.pattern, train->device, ids, rider.kernel, launch.slots}};
    for (std::size_t u = 0; u < launch.uses.size(); ++u) {
        const ArrayPtr& array = launch.uses[u].array;
        AccessRegions touch = rider.pattern->uses[u].footprint.touch(ids);
        if (!touch.written.empty()) {
            const AllocationPtr buffer =
                array->devices[train->device].berth.in_place
                    ? nullptr
                    : array->buffer_with(train->device, {0, touch.all().hull().end});
            core.transfers.journal().note_write(*array, touch.written, buffer.get(), train, true);
        }
        seat.uses.push_back(deed_->uses.size());
        deed_->uses.push_back({array, std::move(touch.needed), std::move(touch.written)});
    }
    deed_->riders.push_back(rider.job);
    seats_.push_back(std::move(seat));
}

bool Manifest::redo(Core& core, Retry& retry) const {
    const std::span<const ArrayPtr> stand_ins = retry.arrays;
    const std::byte* next_value = values_.data();
    for (const std::uint32_t index : order_) {
        LaunchPiece work = seats_[index].work;
        for (Launch::Slot& slot : work.slots.value()) {
            if (Bytes* value = value_in(slot)) {
                std::copy_n(next_value, value->size(), value->data());
                next_value += value->size();
            }
        }
        std::vector<ArrayPtr> arrays;
        for (const std::size_t use : seats_[index].uses) arrays.push_back(stand_ins[use]);
        if (!redo_on(core, work, arrays, retry)) return false;
    }
    return true;
}

}  // namespace yoke::detail
