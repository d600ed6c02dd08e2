#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "launch/launch.hpp"
#include "plan/plan.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// Turns the pieces of one planned launch into tasks, which it adds to the job.
///
/// The mutex must be held. Where a function is given the lock, it may release it to compile.
class Issuer {
public:
    Issuer(Core& core, std::shared_ptr<const Launch> launch, Plan plan, std::shared_ptr<Job> job);

    [[nodiscard]] const Plan& plan() const { return plan_; }

    /// Readies a device for some units: room for their data, and a build of the kernel that fits.
    /// Without the lock, it is false if that would take a compilation.
    bool prepare(std::size_t device, Interval units, Lock* lock);

    /// Builds what a device will most likely need, and touches no array.
    void compile_ahead(std::size_t device, Lock& lock);

    /// Runs units that the device has just been prepared for, and gives the tasks of that.
    Tasks issue(std::size_t device, Interval units);

    /// After the last piece.
    void finish();

    /// By device.
    [[nodiscard]] const std::vector<double>& items() const { return items_; }

private:
    /// Where a device has one of the launch's arrays.
    struct Seat {
        ArrayPtr array;  ///< The array itself, or its private copy.
        bool in_place = false;
        std::shared_ptr<Allocation> buffer{};  ///< Null if no piece touches it.
    };
    struct Station {
        std::vector<Seat> seats;  ///< By use.
        std::shared_ptr<const Build> build;
        bool rebased = false;
    };

    void seat_arrays(std::size_t device, Interval units);
    [[nodiscard]] Interval room_for(const ArrayState& array, Interval bytes) const;
    [[nodiscard]] Variant variant(bool rebased) const;
    bool obtain_build(std::size_t device, bool rebased, Lock* lock);
    [[nodiscard]] std::vector<KernelArgument> arguments(const Station& station) const;
    TaskPtr run_tile(std::size_t device, const Tile& tile, const TaskPtr& previous);
    void write_back(Tasks& tasks);

    Core* core_;
    std::shared_ptr<const Launch> launch_;
    Plan plan_;
    std::shared_ptr<Job> job_;
    std::string prelude_;
    std::vector<Station> stations_;     ///< By device.
    std::vector<double> items_;         ///< By device.
    std::vector<Region> unreturned_;    ///< By use: written, and not yet asked back.
    std::vector<std::uint64_t> moved_;  ///< By use.
};

}  // namespace yoke::detail
