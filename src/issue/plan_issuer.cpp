#include "issue/plan_issuer.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::uint64_t head_start = 6;  ///< In chunks.

}  // namespace

Plan plan_on(std::size_t device, Interval units, const DeviceSet& devices) {
    const Capacity capacity = devices.capacity(device);
    const bool streamed = units.size() > capacity.resident_units;
    Plan plan;
    plan.parts.resize(devices.eligible.size());
    plan.parts[device] = {.units = units,
                          .max_piece = streamed ? capacity.piece_units : units.size(),
                          .streamed = streamed};
    return plan;
}

PlanIssuer::PlanIssuer(PieceIssuer& pieces, JobPtr job, ArrayList arrays, SplitAnalysisPtr split,
                       Plan plan, std::optional<Piece> only)
    : pieces_(&pieces),
      job_(std::move(job)),
      arrays_(std::move(arrays)),
      split_(std::move(split)),
      plan_(std::move(plan)),
      bounds_(only.value_or(split_->grid.whole())),
      sharers_(plan_.sharers()),
      devices_(plan_.parts.size()),
      items_(plan_.parts.size()) {
    for (const Part& part : plan_.parts) units_left_ += part.units.size();
}

PieceRequest PlanIssuer::request_for(std::size_t device, Interval units) {
    Piece ids = split_->piece(units);
    for (std::size_t d = 0; d < 3; ++d) ids[d] = ids[d].overlap(bounds_[d]);
    DeviceState& state = devices_[device];
    return {.job = job_,
            .arrays = state.arrays.empty() ? arrays_ : state.arrays,
            .split = split_.get(),
            .device = device,
            .ids = ids,
            .failure = state.failure,
            .is_whole = !plan_.dynamic && plan_.parts[device].max_piece == split_->units() &&
                        bounds_ == split_->grid.whole(),
            .sharers = sharers_,
            .is_streamed = plan_.parts[device].streamed};
}

void PlanIssuer::choose_arrays(std::size_t device) {
    DeviceState& state = devices_[device];
    for (std::size_t u = state.arrays.size(); u < arrays_.size(); ++u) {
        state.arrays.push_back(arrays_[u]);
        if (split_->uses[u].merge && sharers_ > 1)
            state.arrays[u] = state.copies[u].array = arrays_[u]->make_alike(arrays_[u]->size);
    }
}

void PlanIssuer::extend_copies(std::size_t device, const Piece& ids) {
    TransferManager& transfers = pieces_->transfers();
    const std::size_t alignment = launch_of(*job_).kernel->requirements.alignment;
    for (auto& [u, own] : devices_[device].copies) {
        const SplitAnalysis::Use& use = split_->uses[u];
        extend_private_copy(transfers, *arrays_[u], *use.merge, use.footprint.touch(ids),
                            transfers.buffers().memory_for(*own.array, device, alignment), own,
                            job_->tasks);
    }
}

Wait PlanIssuer::build_ahead(std::size_t device) {
    return pieces_->build_ahead(request_for(device, plan_.parts[device].units));
}

Wait PlanIssuer::reserve(std::size_t device, Interval units) {
    if (plan_.parts[device].streamed) return {};
    choose_arrays(device);
    return pieces_->reserve(request_for(device, units));
}

Wait PlanIssuer::issue(std::size_t device, Interval units, Tasks& issued) {
    TransferManager& transfers = pieces_->transfers();
    std::deque<Tasks>& streaming = devices_[device].streaming;
    for (; streaming.size() >= Capacity::streamed_pieces; streaming.pop_front()) {
        if (std::ranges::all_of(streaming.front(), &Task::done)) continue;
        return [&executor = transfers.executor(), oldest = streaming.front()] {
            executor.wait(oldest);
        };
    }
    for (const ArrayPtr& array : arrays_) transfers.tracker().tidy(*array);
    choose_arrays(device);
    const PieceRequest request = request_for(device, units);
    extend_copies(device, request.ids);
    const std::size_t earlier = job_->tasks.size();
    if (Wait wait = pieces_->issue(request).wait) return wait;

    issued = Tasks(job_->tasks.begin() + earlier, job_->tasks.end());
    if (request.is_streamed) streaming.push_back(issued);
    if (request.failure) return {};
    items_[device] +=
        static_cast<double>(request.ids[0].size() * request.ids[1].size() * request.ids[2].size());
    return {};
}

/// Asks other devices for what a share needs of theirs. A small download queues with its device's
/// kernels, so it must be issued before this launch's are, or it would wait for them.
void PlanIssuer::gather(std::size_t device) {
    TransferManager& transfers = pieces_->transfers();
    const std::size_t alignment = launch_of(*job_).kernel->requirements.alignment;
    const Piece share = split_->piece(plan_.parts[device].units);
    choose_arrays(device);
    extend_copies(device, share);
    for (std::size_t u = 0; u < arrays_.size(); ++u) {
        ArrayState& array = *devices_[device].arrays[u];
        const Region needed = split_->uses[u].footprint.touch(share).needed;
        if (transfers.buffers().works_in_place(array, device, alignment)) {
            array.moved_bytes += transfers.make_current_on_host(array, needed, job_->tasks);
        } else {
            transfers.gather(array, device, needed, job_->tasks);
        }
    }
}

Wait PlanIssuer::issue_all() {
    const std::vector<Part>& parts = plan_.parts;
    for (; reserved_ < parts.size(); ++reserved_) {
        if (parts[reserved_].units.empty()) continue;
        if (Wait wait = reserve(reserved_, parts[reserved_].units)) return wait;
    }
    if (sharers_ > 1 && !std::exchange(has_gathered_, true)) {
        for (const ArrayPtr& array : arrays_) pieces_->transfers().tracker().tidy(*array);
        for (std::size_t d = 0; d < parts.size(); ++d) {
            if (!parts[d].units.empty()) gather(d);
        }
    }
    // Chunks go out in turn, so that no device waits while another's are all queued. A busy CPU
    // holds this thread up, so the others get a head start.
    for (Tasks issued; units_left_ > 0; ++turn_) {
        const std::size_t d = turn_ % parts.size();
        const std::uint64_t round = turn_ / parts.size();
        const std::uint64_t lag = pieces_->table().info(d).kind == DeviceKind::cpu ? head_start : 0;
        if (round < lag) continue;
        const std::uint64_t begin = parts[d].units.begin + (round - lag) * parts[d].max_piece;
        const Interval units = parts[d].units.overlap({begin, begin + parts[d].max_piece});
        if (units.empty()) continue;
        if (Wait wait = issue(d, units, issued)) return wait;
        units_left_ -= units.size();
    }
    return {};
}

void PlanIssuer::finish() {
    for (std::size_t u = 0; u < arrays_.size(); ++u) {
        std::vector<PrivateCopy> copies;
        for (DeviceState& state : devices_) {
            if (auto own = state.copies.extract(u)) copies.push_back(std::move(own.mapped()));
        }
        if (!copies.empty())
            merge(pieces_->transfers(), copies, *arrays_[u], *split_->uses[u].merge, job_->tasks);
    }
    pieces_->finish(*job_, arrays_, split_.get());
}

}  // namespace yoke::detail
