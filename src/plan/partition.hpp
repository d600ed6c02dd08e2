#pragma once

#include <memory>
#include <vector>

#include "plan/shares.hpp"

namespace yoke::detail {

/// What is known of one kind of launch.
struct WorkloadProfile {
    Estimates estimates;
    LaunchCost resident_cost{};  ///< Of the latest that was planned, had its data been in place.
    std::uint64_t launches = 0;
};

/// How arrays that are used together are shared between devices that hold copies of them.
///
/// If each kernel of a loop were cut where it alone runs best, the data between those cuts would
/// travel at every step. So all follow one cut, which moves only when the loop as a whole gains
/// more than the move costs. It reads no clock.
class Partition {
public:
    /// Of two that meet, the one with the lower `order` is kept.
    explicit Partition(std::uint64_t order = 0) : order_(order) {}

    [[nodiscard]] std::uint64_t order() const { return order_; }
    /// They sum to 1. Empty before the first.
    [[nodiscard]] const Weights& weights() const { return weights_; }
    /// Changes whenever they do.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    /// Counts the launches since the last call, and says whether other kinds than this one have
    /// lately been run again and again.
    bool is_a_loop(const std::shared_ptr<const WorkloadProfile>& asking);

    /// Whether it has stood long enough to move for a gain of this part of the time. Timings are
    /// noisy, so each move makes the next wait longer.
    [[nodiscard]] bool may_move(double gain) const;
    void move_to(Weights weights);

    /// Moves it to the best for the whole loop, if that is worth it. `proposal` is the best for the
    /// launch at hand, which has this cost.
    void reconsider(const LaunchCost& cost, const Weights& proposal);

private:
    struct Member {
        std::weak_ptr<const WorkloadProfile> profile;
        std::uint64_t counted = 0;  ///< Of its launches.
        double recent = 0;          ///< Launches, of which older ones count for less.
    };

    struct Active {
        std::shared_ptr<const WorkloadProfile> profile;
        double recent;
    };

    [[nodiscard]] std::vector<Active> active_members() const;
    [[nodiscard]] double min_stay() const;
    [[nodiscard]] static double loop_seconds(const std::vector<Active>& loop,
                                             const Weights& weights);
    [[nodiscard]] static std::vector<Weights> candidates(const std::vector<Active>& loop,
                                                         const LaunchCost& cost);
    [[nodiscard]] double move_seconds(const std::vector<Active>& loop, const Weights& to) const;

    std::uint64_t order_;
    Weights weights_;
    std::uint64_t revision_ = 0;
    std::vector<Member> members_;
    double launches_since_move_ = 0;
    double rounds_since_move_ = 0;  ///< Launches for each member.
    int recent_moves_ = 0;
};

}  // namespace yoke::detail
