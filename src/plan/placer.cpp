#include "plan/placer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace yoke::detail {
namespace {

/// One runs while the next is made ready.
constexpr std::size_t min_depth = 2;
/// Short errands are queued for this long ahead, since the host may be slow to wake.
constexpr double horizon_seconds = 2e-3;
/// This leaves a device's queues for transfers free.
constexpr std::size_t max_depth = 12;
/// What an errand of a new kind is taken to cost the most powerful device.
constexpr double guessed_seconds = 1e-3;
/// Devices with peaks this near are taken to be equally fast, until they have run so many errands.
constexpr double alike_factor = 2;
constexpr double errands_to_differ = 8;
constexpr double memory = 0.99;
/// A device that takes longer than the fastest by this factor may hold up the end of a batch.
constexpr double slow_factor = 1.5;
/// By this one, it adds more risk than speed.
constexpr double hopeless_factor = 20;
constexpr double errands_to_give_up = 3;
/// A device's pace is forgotten, so that it is tried again, after this many times a trial's cost.
constexpr double idle_time_per_trial = 200;
/// Moving data matters from this part of an errand's own time.
constexpr double notable_move = 0.25;
constexpr std::size_t max_kinds = 64;

/// How much slower a device may be than a few errands showed, since they may have been short ones.
double doubt(double measured_errands) {
    return measured_errands > 0 ? 1 + 4 / std::sqrt(measured_errands) : 2;
}

/// When some devices would be through with all that is booked and all that waits.
template <class Candidates, class Test>
double makespan(const Candidates& offers, Test takes_part) {
    double work = 1;
    double speed = 0;
    for (const auto& offer : offers) {
        if (!takes_part(offer)) continue;
        work += offer.booked / offer.waiting;
        speed += 1 / offer.waiting;
    }
    return work / speed;
}

}  // namespace

Placer::Placer(std::vector<Traits> traits, std::optional<std::size_t> depth, bool in_turn)
    : traits_(std::move(traits)), depth_(depth), in_turn_(in_turn), stations_(traits_.size()) {}

void Placer::add_seat(std::size_t device) {
    ++stations_[device].seats;
    turns_.push_back(device);
}

void Placer::expect(const PoolTask& errand) {
    if (kinds_.size() >= max_kinds && !kinds_.contains(errand.kind)) {
        std::erase_if(kinds_, [](const auto& entry) {
            const auto is_idle = [](const Record& record) { return record.booked.errands == 0; };
            return entry.second.waiting.errands == 0 &&
                   std::ranges::all_of(entry.second.records, is_idle);
        });
    }
    Kind& kind = kinds_[errand.kind];
    kind.records.resize(traits_.size());
    kind.waiting.add(errand, 1);
    for (std::size_t d = 0; d < stations_.size(); ++d)
        stations_[d].suitors += errand.eligible[d] ? 1 : 0;
}

/// Seconds for an item: the device's own, or else that of the device which is known best, with its
/// kernels scaled by their peaks.
std::optional<double> Placer::pace(const Kind& kind, std::size_t device) const {
    const auto best_known = std::ranges::max_element(
        kind.records, {}, [](const Record& r) { return r.measured.errands; });
    if (best_known->measured.errands == 0) return std::nullopt;
    const double ratio = traits_[best_known - kind.records.begin()].peak / traits_[device].peak;
    const Record& own = kind.records[device];
    const bool is_alike = ratio < alike_factor && ratio * alike_factor > 1;
    if (own.measured.errands > (is_alike ? errands_to_differ : 0))
        return own.seconds / own.measured.items;
    const double scaled = best_known->seconds + (ratio - 1) * best_known->kernel_seconds;
    return scaled / best_known->measured.items;
}

double Placer::seconds(const Kind& kind, std::size_t device, Amount amount) const {
    if (amount.errands == 0) return 0;
    if (const auto known = pace(kind, device)) return *known * amount.items;
    return amount.errands * guessed_seconds * std::ranges::max(traits_, {}, &Traits::peak).peak /
           traits_[device].peak;
}

Placer::Candidates Placer::offers(const PoolTask& errand, const Residency& data) const {
    Candidates offers;
    for (std::size_t d = 0; d < stations_.size(); ++d) {
        if (!is_seated(d) || !errand.eligible[d]) continue;
        Candidate offer{.device = d,
                        .own = seconds(kinds_.at(errand.kind), d, {1, errand.items}),
                        .move = data.move_seconds[d]};
        for (const auto& [key, kind] : kinds_) {
            offer.booked += seconds(kind, d, kind.records[d].booked);
            offer.waiting += seconds(kind, d, kind.waiting);
        }
        offers.push_back(offer);
    }
    return offers;
}

bool Placer::is_free(const Candidate& offer, Reach reach) const {
    const Station& station = stations_[offer.device];
    if (station.errands < station.seats * depth_.value_or(min_depth)) return true;
    if (depth_ || station.errands >= max_depth) return false;
    return station.items < static_cast<double>(traits_[offer.device].lanes) ||
           (reach == Reach::horizon && offer.booked < horizon_seconds);
}

/// Whether a slow device would end the errand before the others ran out of work, even if it proved
/// to be a long one.
bool Placer::is_worth_waiting_for(const Kind& kind, const Candidate& slow, const Candidates& all,
                                  double fastest) const {
    const Record& record = kind.records[slow.device];
    if (!pace(kind, slow.device)) return fastest * peer_factor >= slow.own;
    if (record.measured.errands >= errands_to_give_up && slow.own > hopeless_factor * fastest)
        return false;
    // Time that has been spent without it pays for a first launch's compilation too.
    const double startup = record.has_run ? 0 : traits_[slow.device].startup_seconds;
    const double others = makespan(all, [&](const Candidate& offer) { return &offer != &slow; });
    const double longest =
        std::max(2.0, kind.unevenness) * doubt(record.measured.errands) * slow.own;
    return slow.booked + slow.move + longest + std::max(0.0, startup - record.idle_seconds / 2) <=
           others;
}

std::optional<std::size_t> Placer::choose(const PoolTask& errand, const Residency& data,
                                          Reach reach) const {
    Candidates all = offers(errand, data);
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
    // A slow link would hold up a whole chain of errands.
    const Kind& kind = kinds_.at(errand.kind);
    for (const Candidate& offer : all) {
        const bool is_weaker =
            alike_factor * traits_[offer.device].peak <= traits_[fastest.device].peak;
        const bool is_slow =
            offer.own * (is_weaker ? doubt(kind.records[offer.device].measured.errands) : 1) >
            slow_factor * fastest.own;
        if (is_free(offer, reach) &&
            (!is_slow || (!data.is_pending && is_worth_waiting_for(kind, offer, all, fastest.own))))
            return offer.device;
    }
    // It must not keep those behind it from an idle device that it cannot use itself.
    for (std::size_t d = 0; d < stations_.size() && !depth_; ++d) {
        if (is_seated(d) && !errand.eligible[d] && stations_[d].errands == 0 &&
            stations_[d].suitors > 0)
            return all.front().device;
    }
    return std::nullopt;
}

std::optional<std::size_t> Placer::next_in_turn(const PoolTask& errand) {
    const auto next =
        std::ranges::find_if(turns_, [&](std::size_t d) { return errand.eligible[d]; });
    const std::size_t device = *next;
    if (depth_ && !is_free({.device = device}, Reach::enough)) return std::nullopt;
    std::rotate(next, next + 1, turns_.end());
    return device;
}

std::optional<std::size_t> Placer::place(const PoolTask& errand, const Residency& data,
                                         Reach reach) {
    // One that could go nowhere else must not keep those behind it from other devices.
    std::optional<std::size_t> device =
        std::ranges::find(errand.eligible, true) - errand.eligible.begin();
    if (depth_ || std::ranges::count(errand.eligible, true) > 1)
        device = in_turn_ ? next_in_turn(errand) : choose(errand, data, reach);
    if (!device) return std::nullopt;

    Kind& kind = kinds_.at(errand.kind);
    kind.waiting.add(errand, -1);
    for (std::size_t d = 0; d < stations_.size(); ++d)
        stations_[d].suitors -= errand.eligible[d] ? 1 : 0;
    kind.records[*device].booked.add(errand, 1);
    ++stations_[*device].errands;
    stations_[*device].items += errand.items;
    return device;
}

void Placer::finish(const PoolTask& errand, std::size_t device, double seconds,
                    double kernel_seconds) {
    --stations_[device].errands;
    stations_[device].items -= errand.items;
    Kind& kind = kinds_.at(errand.kind);
    Record& own = kind.records[device];
    own.booked.add(errand, -1);
    own.measured = {memory * own.measured.errands + 1, memory * own.measured.items + errand.items};
    own.seconds = memory * own.seconds + std::max(seconds, 1e-6);
    own.kernel_seconds = memory * own.kernel_seconds + std::min(seconds, kernel_seconds);
    own.has_run = true;
    own.idle_seconds = 0;
    kind.unevenness =
        std::max(memory * kind.unevenness, seconds * own.measured.errands / own.seconds);

    for (Record& other : kind.records) {
        if (&other == &own) continue;
        other.idle_seconds += seconds;
        if (other.idle_seconds * other.measured.errands <= idle_time_per_trial * other.seconds)
            continue;
        other.measured = {};
        other.seconds = other.kernel_seconds = 0;
    }
}

}  // namespace yoke::detail
