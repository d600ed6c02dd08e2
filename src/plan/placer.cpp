#include "plan/placer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace yoke::detail {
namespace {

/// One runs while the next is made ready.
constexpr std::size_t min_depth = 2;
/// Short tasks are queued for this long ahead, since the host may be slow to wake.
constexpr double horizon_seconds = 2e-3;
/// This leaves a device's queues for transfers free.
constexpr std::size_t max_depth = 12;
/// What a task of a new kind is taken to cost the most powerful device.
constexpr double guessed_seconds = 1e-3;
/// Devices with peaks this near are taken to be equally fast, until they have run so many tasks.
constexpr double alike_factor = 2;
constexpr double tasks_to_differ = 8;
constexpr double memory = 0.99;
/// A device that takes longer than the fastest by this factor may hold up the end of a batch.
constexpr double slow_factor = 1.5;
/// By this one, it adds more risk than speed.
constexpr double hopeless_factor = 20;
constexpr double tasks_to_give_up = 3;
/// A device's speed is forgotten, so that it is tried again, after this many times a trial's cost.
constexpr double idle_time_per_trial = 200;
/// Moving data matters from this part of a task's own time.
constexpr double notable_move = 0.25;
constexpr std::size_t max_kinds = 64;

/// How much slower a device may be than a few tasks showed, since they may have been short ones.
double doubt(double measured_tasks) {
    return measured_tasks > 0 ? 1 + 4 / std::sqrt(measured_tasks) : 2;
}

/// When some devices would be through with all that is booked and all that waits.
template <class Candidates, class Test>
double makespan(const Candidates& candidates, Test takes_part) {
    double work = 1;
    double speed = 0;
    for (const auto& candidate : candidates) {
        if (!takes_part(candidate)) continue;
        work += candidate.booked / candidate.waiting;
        speed += 1 / candidate.waiting;
    }
    return work / speed;
}

}  // namespace

Placer::Placer(std::vector<Traits> traits, std::optional<std::size_t> depth, bool in_turn)
    : traits_(std::move(traits)), depth_(depth), in_turn_(in_turn), devices_(traits_.size()) {}

void Placer::add_slot(std::size_t device) {
    ++devices_[device].slots;
    rotation_.push_back(device);
}

void Placer::expect(const PoolTask& task) {
    if (kinds_.size() >= max_kinds && !kinds_.contains(task.kind)) {
        std::erase_if(kinds_, [](const auto& entry) {
            const auto is_idle = [](const Record& record) { return record.booked.tasks == 0; };
            return entry.second.waiting.tasks == 0 &&
                   std::ranges::all_of(entry.second.records, is_idle);
        });
    }
    Kind& kind = kinds_[task.kind];
    if (kind.records.empty()) {
        kind.records.resize(traits_.size());
        for (std::size_t d = 0; d < task.forecasts.size(); ++d) {
            if (task.forecasts[d] == 0) continue;
            kind.records[d] = {.measured = {1, task.items},
                               .seconds = task.forecasts[d] + traits_[d].launch_seconds,
                               .kernel_seconds = task.forecasts[d]};
        }
    }
    kind.waiting.add(task, 1);
    for (std::size_t d = 0; d < devices_.size(); ++d)
        devices_[d].waiting += task.eligible[d] ? 1 : 0;
}

/// Seconds for an item: the device's own, or else that of the device which is known best, with its
/// kernels scaled by their peaks.
std::optional<double> Placer::seconds_per_item(const Kind& kind, std::size_t device) const {
    const auto best_known = std::ranges::max_element(
        kind.records, {}, [](const Record& r) { return r.measured.tasks; });
    if (best_known->measured.tasks == 0) return std::nullopt;
    const double ratio = traits_[best_known - kind.records.begin()].peak / traits_[device].peak;
    const Record& own = kind.records[device];
    const bool is_alike = ratio < alike_factor && ratio * alike_factor > 1;
    if (own.measured.tasks > (is_alike ? tasks_to_differ : 0))
        return own.seconds / own.measured.items;
    const double scaled = best_known->seconds + (ratio - 1) * best_known->kernel_seconds;
    return scaled / best_known->measured.items;
}

double Placer::seconds(const Kind& kind, std::size_t device, Amount amount) const {
    if (amount.tasks == 0) return 0;
    if (const auto known = seconds_per_item(kind, device)) return *known * amount.items;
    return amount.tasks * guessed_seconds * std::ranges::max(traits_, {}, &Traits::peak).peak /
           traits_[device].peak;
}

Placer::Candidates Placer::candidates(const PoolTask& task, const Residency& data) const {
    Candidates candidates;
    for (std::size_t d = 0; d < devices_.size(); ++d) {
        if (!has_slot(d) || !task.eligible[d]) continue;
        Candidate candidate{.device = d,
                            .own = seconds(kinds_.at(task.kind), d, {1, task.items}),
                            .move = data.move_seconds[d]};
        for (const auto& [key, kind] : kinds_) {
            candidate.booked += seconds(kind, d, kind.records[d].booked);
            candidate.waiting += seconds(kind, d, kind.waiting);
        }
        candidates.push_back(candidate);
    }
    return candidates;
}

bool Placer::is_free(const Candidate& candidate, Reach reach) const {
    const DeviceState& state = devices_[candidate.device];
    if (state.tasks < state.slots * depth_.value_or(min_depth)) return true;
    if (depth_ || state.tasks >= max_depth) return false;
    return state.items < static_cast<double>(traits_[candidate.device].lanes) ||
           (reach == Reach::horizon && candidate.booked < horizon_seconds);
}

/// Whether a slow device would end the task before the others ran out of work, even if it proved
/// to be a long one.
bool Placer::is_worth_waiting_for(const Kind& kind, const Candidate& slow, const Candidates& all,
                                  double fastest) const {
    const Record& record = kind.records[slow.device];
    if (!seconds_per_item(kind, slow.device)) return fastest * peer_factor >= slow.own;
    if (record.measured.tasks >= tasks_to_give_up && slow.own > hopeless_factor * fastest)
        return false;
    // Time that has been spent without it pays for a first launch's compilation too.
    const double startup = record.has_run ? 0 : traits_[slow.device].startup_seconds;
    const double others =
        makespan(all, [&](const Candidate& candidate) { return &candidate != &slow; });
    const double longest = std::max(2.0, kind.unevenness) * doubt(record.measured.tasks) * slow.own;
    return slow.booked + slow.move + longest + std::max(0.0, startup - record.idle_seconds / 2) <=
           others;
}

std::optional<std::size_t> Placer::choose(const PoolTask& task, const Residency& data,
                                          Reach reach) const {
    Candidates all = candidates(task, data);
    std::ranges::stable_sort(all, {}, &Candidate::end);
    const Candidate fastest = std::ranges::min(all, {}, &Candidate::own);

    // Home has it even if it is busy, up to its fair share of all the work.
    const auto home =
        std::ranges::find_if(all, [&](const Candidate& o) { return data.home == o.device; });
    if (home != all.end() && !depth_ &&
        home->end() <= makespan(all, [](const Candidate&) { return true; }) + home->own &&
        std::ranges::all_of(all, [&](const Candidate& other) {
            return &other == &*home ||
                   (home->own + home->move <= slow_factor * (other.own + other.move) &&
                    (data.is_pending || other.move - home->move > notable_move * home->own));
        })) {
        return home->device;
    }
    // A slow link would hold up a whole chain of tasks.
    const Kind& kind = kinds_.at(task.kind);
    for (const Candidate& candidate : all) {
        const bool is_weaker =
            alike_factor * traits_[candidate.device].peak <= traits_[fastest.device].peak;
        const bool is_slow =
            candidate.own * (is_weaker ? doubt(kind.records[candidate.device].measured.tasks) : 1) >
            slow_factor * fastest.own;
        if (is_free(candidate, reach) &&
            (!is_slow ||
             (!data.is_pending && is_worth_waiting_for(kind, candidate, all, fastest.own))))
            return candidate.device;
    }
    // It must not keep those behind it from an idle device that it cannot use itself.
    for (std::size_t d = 0; d < devices_.size() && !depth_; ++d) {
        if (has_slot(d) && !task.eligible[d] && devices_[d].tasks == 0 && devices_[d].waiting > 0)
            return all.front().device;
    }
    return std::nullopt;
}

std::optional<std::size_t> Placer::next_in_turn(const PoolTask& task) {
    const auto next =
        std::ranges::find_if(rotation_, [&](std::size_t d) { return task.eligible[d]; });
    const std::size_t device = *next;
    if (depth_ && !is_free({.device = device}, Reach::enough)) return std::nullopt;
    std::rotate(next, next + 1, rotation_.end());
    return device;
}

std::optional<std::size_t> Placer::place(const PoolTask& task, const Residency& data, Reach reach) {
    // One that could go nowhere else must not keep those behind it from other devices.
    std::optional<std::size_t> device =
        std::ranges::find(task.eligible, true) - task.eligible.begin();
    if (depth_ || std::ranges::count(task.eligible, true) > 1)
        device = in_turn_ ? next_in_turn(task) : choose(task, data, reach);
    if (!device) return std::nullopt;

    Kind& kind = kinds_.at(task.kind);
    kind.waiting.add(task, -1);
    for (std::size_t d = 0; d < devices_.size(); ++d)
        devices_[d].waiting -= task.eligible[d] ? 1 : 0;
    kind.records[*device].booked.add(task, 1);
    ++devices_[*device].tasks;
    devices_[*device].items += task.items;
    return device;
}

void Placer::finish(const PoolTask& task, std::size_t device, double seconds,
                    double kernel_seconds) {
    --devices_[device].tasks;
    devices_[device].items -= task.items;
    Kind& kind = kinds_.at(task.kind);
    Record& own = kind.records[device];
    own.booked.add(task, -1);
    own.measured = {memory * own.measured.tasks + 1, memory * own.measured.items + task.items};
    own.seconds = memory * own.seconds + std::max(seconds, 1e-6);
    own.kernel_seconds = memory * own.kernel_seconds + std::min(seconds, kernel_seconds);
    own.has_run = true;
    own.idle_seconds = 0;
    kind.unevenness =
        std::max(memory * kind.unevenness, seconds * own.measured.tasks / own.seconds);

    for (Record& other : kind.records) {
        if (&other == &own) continue;
        other.idle_seconds += seconds;
        if (other.idle_seconds * other.measured.tasks <= idle_time_per_trial * other.seconds)
            continue;
        other.measured = {};
        other.seconds = other.kernel_seconds = 0;
    }
}

}  // namespace yoke::detail
