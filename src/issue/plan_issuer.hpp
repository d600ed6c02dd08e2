#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "issue/piece_issuer.hpp"
#include "memory/merging.hpp"
#include "plan/plan.hpp"

namespace yoke::detail {

/// Cuts a planned launch into pieces, and keeps what they have in common. The scheduler's lock must
/// be held. Its waits refer to it, so it must stay where it is.
class PlanIssuer {
public:
    /// With `only`, it leaves out all other ids.
    PlanIssuer(PieceIssuer& pieces, JobPtr job, ArrayList arrays, SplitAnalysisPtr split, Plan plan,
               std::optional<Piece> only = std::nullopt);
    PlanIssuer(const PlanIssuer&) = delete;
    PlanIssuer& operator=(const PlanIssuer&) = delete;

    [[nodiscard]] const Plan& plan() const { return plan_; }

    /// Issues the pieces of a plan that is not dynamic, from where it last had to wait.
    [[nodiscard]] Wait issue_all();

    // For a dynamic plan; see PieceIssuer. The tasks of a piece are added to `issued`.
    [[nodiscard]] Wait build_ahead(std::size_t device);
    [[nodiscard]] Wait reserve(std::size_t device, Interval units);
    [[nodiscard]] Wait issue(std::size_t device, Interval units, Tasks& issued);

    /// After the last piece. It merges the private copies.
    void finish();

    /// By device.
    [[nodiscard]] const std::vector<double>& items() const { return items_; }

private:
    struct DeviceState {
        ArrayList arrays;  ///< By use: the array itself, or its private copy.
        std::map<std::size_t, PrivateCopy> copies;  ///< By use.
        std::deque<Tasks> streaming;                ///< The pieces that may still be on the device.
        std::exception_ptr failure;
    };

    [[nodiscard]] PieceRequest request_for(std::size_t device, Interval units);
    void choose_arrays(std::size_t device);
    void extend_copies(std::size_t device, const Piece& ids);
    void gather(std::size_t device);

    PieceIssuer* pieces_;
    JobPtr job_;
    ArrayList arrays_;
    SplitAnalysisPtr split_;
    Plan plan_;
    Piece bounds_;
    std::size_t sharers_;
    std::vector<DeviceState> devices_;
    std::vector<double> items_;

    // How far issue_all() has come.
    std::size_t reserved_ = 0;  ///< Devices.
    bool has_gathered_ = false;
    std::uint64_t turn_ = 0;  ///< Counts through the devices, again and again.
    std::uint64_t units_left_ = 0;
};

/// A plan that gives some units to one device, in as few pieces as it has memory for.
[[nodiscard]] Plan plan_on(std::size_t device, Interval units, const DeviceSet& devices);

}  // namespace yoke::detail
