#include "plan/partition.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace yoke::detail {
namespace {

/// A launch counts half as much after so many rounds of the loop.
constexpr double half_life_rounds = 16;
/// A kernel that has run once, as to set arrays up, is no part of a loop.
constexpr double min_recent_launches = 1.5;

constexpr double min_loop_gain = 0.05;
/// Rounds to stay for, after the first move. It doubles with each that follows soon.
constexpr double first_stay_rounds = 4;
constexpr int max_doublings = 6;
/// No noise explains a gain of this part of the time.
constexpr double plain_gain = 0.4;

Weights normalised(Weights weights) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return weights;
}

/// For a byte to leave one of the devices that have a share, and reach another.
double trip_seconds(const Estimates& estimates, const Weights& weights) {
    double slowest = 0;
    for (std::size_t d = 0; d < weights.size(); ++d) {
        const Rates rates = estimates.seen(d, true);
        if (weights[d] > 0) slowest = std::max(slowest, rates.upload + rates.download);
    }
    return slowest;
}

double member_seconds(const WorkloadProfile& profile, const Weights& weights) {
    const LaunchCost& cost = profile.resident_cost;
    Weights own = weights;
    if (!keep_eligible(own, cost)) {
        std::ranges::fill(own, 1.0);
        keep_eligible(own, cost);
    }
    const Counts counts = divide(cost, own);
    // What it cannot use where that lies must come to it, and go back.
    double misplaced = 0;
    for (std::size_t d = 0; d < counts.size(); ++d) misplaced += counts[d] == 0 ? weights[d] : 0;
    return predict_seconds(profile.estimates, cost, counts) +
           misplaced * cost.held_bytes * trip_seconds(profile.estimates, weights);
}

}  // namespace

bool Partition::is_a_loop(const std::shared_ptr<const WorkloadProfile>& asking) {
    std::erase_if(members_, [](const Member& member) { return member.profile.expired(); });
    const auto is_asking = [&](const Member& member) { return member.profile.lock() == asking; };
    if (std::ranges::none_of(members_, is_asking))
        members_.push_back({asking, std::max<std::uint64_t>(asking->launches, 1) - 1});

    std::vector<double> fresh;
    for (Member& member : members_) {
        const auto profile = member.profile.lock();
        const std::uint64_t launches = profile ? profile->launches : member.counted;
        fresh.push_back(static_cast<double>(launches - std::exchange(member.counted, launches)));
    }
    const double launches = std::accumulate(fresh.begin(), fresh.end(), 0.0);
    const double rounds = launches / static_cast<double>(members_.size());
    launches_since_move_ += launches;
    rounds_since_move_ += rounds;
    bool has_others = false;
    for (std::size_t m = 0; m < members_.size(); ++m) {
        Member& member = members_[m];
        member.recent = member.recent * std::exp2(-rounds / half_life_rounds) + fresh[m];
        has_others = has_others || (member.recent >= min_recent_launches && !is_asking(member));
    }
    std::erase_if(members_, [](const Member& member) { return member.recent < 0.1; });
    return has_others;
}

double Partition::min_stay() const {
    return std::ldexp(first_stay_rounds, recent_moves_);
}

bool Partition::may_move(double gain) const {
    return rounds_since_move_ >= (gain >= plain_gain ? 2 * first_stay_rounds : min_stay()) ||
           recent_moves_ == 0;
}

void Partition::move_to(Weights weights) {
    weights = normalised(std::move(weights));
    const auto is_near = [](double a, double b) { return std::abs(a - b) < 1e-9; };
    if (std::ranges::equal(weights, weights_, is_near)) return;
    const bool was_stable = weights_.empty() || rounds_since_move_ > 4 * min_stay();
    recent_moves_ = was_stable ? 0 : std::min(recent_moves_ + 1, max_doublings);
    weights_ = std::move(weights);
    launches_since_move_ = rounds_since_move_ = 0;
    ++revision_;
}

std::vector<Partition::Active> Partition::active_members() const {
    std::vector<Active> loop;
    for (const Member& member : members_) {
        auto profile = member.profile.lock();
        if (profile && !profile->resident_cost.devices.empty() &&
            profile->estimates.rates(0, false).kernel > 0)
            loop.push_back({std::move(profile), member.recent});
    }
    return loop;
}

/// For an average launch.
double Partition::loop_seconds(const std::vector<Active>& loop, const Weights& weights) {
    double seconds = 0;
    double launches = 0;
    for (const auto& [profile, recent] : loop) {
        seconds += recent * member_seconds(*profile, weights);
        launches += recent;
    }
    return seconds / launches;
}

/// Each device alone, and all by their speeds at the loop's divisible work. A weak device must have
/// been measured, as a guess is no ground to move a loop's data.
std::vector<Weights> Partition::candidates(const std::vector<Active>& loop,
                                           const LaunchCost& cost) {
    std::vector<Weights> all;
    Weights speeds(cost.devices.size());
    for (std::size_t d = 0; d < speeds.size(); ++d) {
        bool is_known = is_peer(loop.front().profile->estimates.traits(), cost, d);
        double seconds = 0;
        for (const auto& [profile, recent] : loop) {
            const LaunchCost& own = profile->resident_cost;
            is_known = is_known || profile->estimates.has_run(d);
            if (!own.divisible) continue;
            seconds += recent * static_cast<double>(own.units) * own.items_per_unit *
                       profile->estimates.rates(d, true).kernel;
        }
        if (!is_known || !cost.devices[d].eligible) continue;
        all.emplace_back(speeds.size())[d] = 1;
        if (seconds > 0) speeds[d] = 1 / seconds;
    }
    drop_small_shares(speeds);
    if (is_shared(speeds)) all.push_back(normalised(speeds));
    return all;
}

double Partition::move_seconds(const std::vector<Active>& loop, const Weights& to) const {
    double moved = 0;
    for (std::size_t d = 0; d < to.size(); ++d) moved += std::max(0.0, to[d] - weights_[d]);
    double seconds = 0;
    for (const Active& member : loop) {
        seconds = std::max(seconds, member.profile->resident_cost.held_bytes *
                                        trip_seconds(member.profile->estimates, to));
    }
    return moved * seconds;
}

void Partition::reconsider(const LaunchCost& cost, const Weights& proposal) {
    if (weights_.empty()) return move_to(proposal);
    const std::vector<Active> loop = active_members();
    if (loop.empty()) return;
    const double now = loop_seconds(loop, weights_);
    // A loop that has run so long is taken to run as long again.
    Weights best;
    double best_profit = 0;
    for (Weights& candidate : candidates(loop, cost)) {
        const double gain = now - loop_seconds(loop, candidate);
        if (gain < min_loop_gain * now || !may_move(gain / now)) continue;
        const double profit = gain * launches_since_move_ - move_seconds(loop, candidate);
        if (profit <= best_profit) continue;
        best_profit = profit;
        best = std::move(candidate);
    }
    if (!best.empty()) move_to(std::move(best));
}

}  // namespace yoke::detail
