#include "plan/work_stealer.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace yoke::detail {
namespace {

/// A piece is at most this many times the device's last, until it reaches full size.
constexpr std::uint64_t growth = 4;
/// A piece is at most this part of a device's fair share of the launch, and of what is left of it.
constexpr double of_launch = 1.0 / 12;
constexpr double of_remainder = 1.0 / 4;

double as_double(std::uint64_t units) {
    return static_cast<double>(units);
}

Interval take(Interval& from, std::uint64_t units, bool from_end) {
    if (from_end) {
        from.end -= units;
        return {from.end, from.end + units};
    }
    from.begin += units;
    return {from.begin - units, from.begin};
}

}  // namespace

double WorkStealer::DeviceShare::running_units() const {
    return as_double(std::accumulate(running.begin(), running.end(), std::uint64_t{0}));
}

WorkStealer::WorkStealer(const Plan& plan) {
    bool descending = false;
    for (const Part& part : plan.parts) {
        DeviceShare share{part, descending};
        share.growth_limit = share.measured() ? part.max_piece : part.min_piece;
        shares_.push_back(share);
        if (!part.units.empty()) descending = !descending;
        total_ += part.units.size();
        planned_seconds_ =
            std::max(planned_seconds_, as_double(part.units.size()) * part.unit_seconds);
    }
    remaining_ = total_;
}

std::optional<WorkStealer::Steal> WorkStealer::best_steal(std::size_t thief, double now) const {
    const DeviceShare& own = shares_[thief];
    std::optional<Steal> best;
    double latest = 0;
    for (std::size_t v = 0; v < shares_.size(); ++v) {
        const DeviceShare& victim = shares_[v];
        const std::uint64_t available = victim.part.units.size();
        if (available == 0 || (!own.measured() && !victim.measured())) continue;

        double their_unit = victim.measured() ? victim.part.unit_seconds : own.part.unit_seconds;
        const double own_unit =
            own.measured() ? own.part.unit_seconds : their_unit * victim.part.peak / own.part.peak;
        // A device that is late, or has not even begun, will likely stay so for as long again.
        const double waited = now - victim.busy_since;
        double their_end = victim.started ? 0 : now;
        if (!victim.running.empty()) {
            if (own.measured()) {
                their_unit = std::max(their_unit, waited / as_double(victim.running.front()));
            }
            their_end = std::max(0.0, victim.running_units() * their_unit - waited);
        }
        their_end += as_double(available) * their_unit;

        double own_start = own.started ? 0 : own.part.startup_seconds;
        if (!own.running.empty()) {
            own_start = std::max(0.0, own.running_units() * own_unit - (now - own.busy_since));
        }
        const double cost = own_unit + victim.part.steal_seconds;
        const std::uint64_t least = std::min(own.part.min_piece, available);
        if (their_end <= latest || own_start + as_double(least) * cost >= their_end) continue;

        const double even = own.measured() ? (their_end - own_start) / (their_unit + cost) : 0;
        latest = their_end;
        best = {v,
                std::max(least, static_cast<std::uint64_t>(std::min(even, as_double(available))))};
    }
    return best;
}

std::uint64_t WorkStealer::piece_size(const DeviceShare& share) const {
    double size = as_double(std::min(share.part.max_piece, share.growth_limit));
    if (share.measured()) {
        double total_speed = 0;
        double sharers = 0;
        for (const DeviceShare& other : shares_) {
            if (!other.measured() && other.part.units.empty()) continue;
            total_speed += 1 / (other.measured() ? other : share).part.unit_seconds;
            ++sharers;
        }
        // A device that seems fast may only have had easy items so far.
        const double fair = std::min(1 / sharers, 1 / (share.part.unit_seconds * total_speed));
        size = std::min({size, fair * of_launch * as_double(total_),
                         fair * of_remainder * as_double(remaining_)});
        if (planned_seconds_ > 0)
            size = std::min(size, of_launch * planned_seconds_ / share.part.unit_seconds);
        const double min_size = share.part.min_piece_seconds / share.part.unit_seconds;
        size = std::max(size, std::min(min_size, as_double(share.part.max_piece)));
    }
    const std::uint64_t units = std::max(share.part.min_piece, static_cast<std::uint64_t>(size));
    const std::uint64_t available = share.part.units.size();
    return available < units + (share.part.min_piece + 1) / 2 ? available : units;
}

/// Whether a busy device would be through everything that is left before this piece ended.
bool WorkStealer::better_left_to_others(const DeviceShare& share, std::uint64_t units,
                                        double now) const {
    const double own_end = (share.running_units() + as_double(units)) * share.part.unit_seconds;
    return std::ranges::any_of(shares_, [&](const DeviceShare& other) {
        if (&other == &share || !other.measured() || other.running.empty()) return false;
        const double unit = std::max(other.part.unit_seconds,
                                     (now - other.busy_since) / as_double(other.running.front()));
        return (other.running_units() + as_double(remaining_)) * unit < own_end;
    });
}

bool WorkStealer::wants(std::size_t device, double now) const {
    const Part& part = shares_[device].part;
    return part.max_piece > 0 && (!part.units.empty() || best_steal(device, now));
}

std::optional<Interval> WorkStealer::next(std::size_t device, double now) {
    DeviceShare& share = shares_[device];
    const std::size_t depth = share.measured() ? share.part.depth : 1;
    if (share.part.max_piece == 0 || share.running.size() >= depth) return std::nullopt;
    if (share.part.units.empty()) {
        const auto steal = best_steal(device, now);
        if (!steal) return std::nullopt;
        DeviceShare& victim = shares_[steal->victim];
        share.descending = !victim.descending;
        share.part.units = take(victim.part.units, steal->units, share.descending);
    }
    const std::uint64_t units = piece_size(share);
    if (better_left_to_others(share, units, now)) return std::nullopt;

    if (share.running.empty()) share.busy_since = now;
    share.started = true;
    share.running.push_back(units);
    remaining_ -= units;
    return take(share.part.units, units, share.descending);
}

std::vector<double> WorkStealer::host_overheads() const {
    std::vector<double> host_overheads(shares_.size(), 1);
    for (std::size_t d = 0; d < shares_.size(); ++d) {
        // The first piece waits for earlier work, and the two most delayed may have been compiled.
        if (shares_[d].timings.size() < 6) continue;
        std::vector<PieceTiming> timings(shares_[d].timings.begin() + 1, shares_[d].timings.end());
        std::ranges::sort(timings, {},
                          [](PieceTiming lap) { return lap.host_seconds - lap.device_seconds; });
        PieceTiming sum{0, 0};
        for (const PieceTiming lap : std::span(timings).first(timings.size() - 2)) {
            sum = {sum.host_seconds + lap.host_seconds, sum.device_seconds + lap.device_seconds};
        }
        if (sum.device_seconds > 0)
            host_overheads[d] = std::max(1.0, sum.host_seconds / sum.device_seconds);
    }
    return host_overheads;
}

void WorkStealer::finish(std::size_t device, double busy_seconds, double now) {
    DeviceShare& share = shares_[device];
    const std::uint64_t units = share.running.front();
    share.running.pop_front();
    share.timings.push_back({now - share.busy_since, busy_seconds});
    share.busy_since = now;
    share.growth_limit = std::max(share.growth_limit, growth * units);
    const double unit = std::max(busy_seconds, 1e-7) / as_double(units);
    share.part.unit_seconds = share.measured() ? (share.part.unit_seconds + unit) / 2 : unit;
}

}  // namespace yoke::detail
