#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "issue/bound_buffers.hpp"
#include "program/run_encoder.hpp"

namespace yoke::detail {

/// ShapeSerialiser the pieces of one planned launch into tasks, which it adds to the job.
///
/// The mutex must be held. Where a function is given the lock, it may release it to compile, or to
/// wait for memory. Pieces that a device has no memory or build for are left to recovery.
class Issuer {
public:
    /// With `only`, it leaves out all other ids.
    Issuer(Core& core, std::shared_ptr<const Launch> launch, Plan plan, std::shared_ptr<Job> job,
           std::optional<Piece> only = std::nullopt);

    [[nodiscard]] const Plan& plan() const { return plan_; }

    /// Readies a device for some units: room for their data, and a build of the kernel that fits.
    /// Without the lock, it is false if that would take a wait, as streaming always may.
    bool prepare(std::size_t device, Interval units, Lock* lock);

    /// Builds what a device will most likely need, and touches no array.
    void compile_ahead(std::size_t device, Lock& lock);

    /// Asks other devices for what the units need of theirs. A small download queues with its
    /// device's kernels, so it must be issued before this launch's are, or it would wait for them.
    void gather(std::size_t device, Interval units);

    /// Runs some units, and gives the tasks of that. Without the lock, they must be among those
    /// that the device was last prepared for.
    Tasks issue(std::size_t device, Interval units, Lock* lock);

    /// After the last piece.
    void finish();

    /// By device.
    [[nodiscard]] const std::vector<double>& items() const { return items_; }

    /// The commands that a piece is run in there, by their true ids.
    [[nodiscard]] std::vector<Tile> tiles(std::size_t device, const Piece& piece) const;

    /// The device that ran all of it in one piece, if one did.
    [[nodiscard]] std::optional<std::size_t> sole_device() const { return sole_device_; }
    /// The build that it ran there, if that takes the launch's own arguments and offsets.
    [[nodiscard]] std::shared_ptr<const Build> plain_build(std::size_t device) const;
    /// Whether it may have run beside another launch, so that its time says little.
    [[nodiscard]] bool had_company() const { return had_company_; }
    [[nodiscard]] bool moved_data() const;

private:
    using Seats = std::vector<Seat>;  ///< By use.

    struct Station {
        std::vector<ArrayPtr> arrays;       ///< By use: the array itself, or its private copy.
        std::optional<RunEncoder> encoder;  ///< Of its build.
        std::shared_ptr<const Build> build;
        bool rebased = false;
        std::deque<Tasks> streaming;  ///< The pieces that may still be on the device.
        std::exception_ptr failure;   ///< Why it takes no more.
    };

    [[nodiscard]] Piece piece_of(Interval units) const;
    /// Runs `step` unless the station has failed, and fails it if that throws.
    template <class BoundLaunch>
    void guard(std::size_t device, BoundLaunch step);
    void choose_arrays(std::size_t device);
    [[nodiscard]] std::optional<Seats> seat(std::size_t device, Interval units, Lock* lock);
    [[nodiscard]] bool needs_rebasing(const Seats& seats) const;
    [[nodiscard]] RunEncoder encoder_for(std::size_t device) const;
    bool find_build(std::size_t device, bool rebased);
    void make_build(std::size_t device, bool rebased, Lock& lock);
    [[nodiscard]] std::size_t choose_queue(std::size_t device, const Seats& seats,
                                           std::span<const AccessRegions> touches);
    [[nodiscard]] Run command(std::size_t device, const Seats& seats, const Tile& tile) const;
    void run(std::size_t device, const Seats& seats, const Piece& piece, std::size_t queue);
    void write_back();
    void see_off(std::size_t device, const Seats& seats);

    Core* core_;
    std::shared_ptr<const Launch> launch_;
    Plan plan_;
    std::shared_ptr<Job> job_;
    Piece bounds_;
    std::optional<std::size_t> sole_device_;
    bool had_company_ = false;
    std::vector<Station> stations_;     ///< By device.
    std::vector<double> items_;         ///< By device.
    std::vector<Region> unreturned_;    ///< By use: written, and not yet asked back.
    std::vector<std::uint64_t> moved_;  ///< By use.
};

}  // namespace yoke::detail
