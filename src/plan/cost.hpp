#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace yoke::detail {

/// What is assumed of a device before anything has been measured.
struct Traits {
    double peak = 1;                  ///< Arithmetic speed; only its ratio to another's counts.
    std::uint64_t compute_units = 1;  ///< Fewer work-groups than this leave it partly idle.
    std::uint64_t lanes = 1;          ///< So do fewer work-items than this.
    double launch_seconds = 0;        ///< The fixed cost of a kernel command.
    double startup_seconds = 0;       ///< Compilation that a kernel's first launch may wait for.
    double link_bytes_per_second = 1e10;
    bool is_remote = false;
};

/// Devices whose peak is within this factor of the best get work before anything is measured.
inline constexpr double peer_factor = 8;

/// Bytes of one array that must reach a device for each unit of work that it takes.
struct Inflow {
    double bytes_per_unit = 0;
    std::uint64_t resident_units = 0;  ///< This many can do without: their data is there.
    double fixed_bytes = 0;            ///< Missing, and needed whatever the share.
    double weight = 1;  ///< This launch's part of the cost, which later ones will share in.
};

/// How many units of a launch a device has memory for.
struct Capacity {
    static constexpr unsigned streamed_pieces = 4;  ///< On the device at a time.

    std::uint64_t resident_units = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t piece_units = 0;  ///< A larger share is streamed, in pieces of this.
    /// A bit for each of the launch's first 64 arrays whose pieces are packed; see Packing.
    std::uint64_t packed_uses = 0;
    /// The same, for its images that the device holds only windows of; see add_image_windows().
    std::uint64_t windowed_uses = 0;

    [[nodiscard]] bool has_windows_of(std::size_t use) const {
        return use < 64 && (windowed_uses >> use & 1) != 0;
    }
    [[nodiscard]] bool packs(std::size_t use) const {
        return use < 64 && (packed_uses >> use & 1) != 0;
    }
};

/// What a launch would ask of one device.
struct DeviceCost {
    bool eligible = true;
    bool overlaps = false;  ///< Whether its transfers can run beside its kernels.
    std::vector<Inflow> inflows{};
    double outflow_per_unit = 0;           ///< Bytes of results that are wanted back at once.
    double weighted_outflow_per_unit = 0;  ///< Bytes of all results, by how often they are.
    double exchange_bytes = 0;             ///< Moved at each launch only if it is shared.
    Capacity capacity{};
    double streamed_inflow_per_unit = 0;  ///< In place of the above, as nothing then stays.
    double streamed_outflow_per_unit = 0;

    [[nodiscard]] bool streams(std::uint64_t units) const {
        return units > capacity.resident_units;
    }
};

/// A launch, as the planner sees it.
struct LaunchCost {
    std::uint64_t units = 1;
    double items_per_unit = 1;
    std::uint64_t group_items = 1;
    bool divisible = false;
    std::vector<DeviceCost> devices;  ///< By device.
    double piece_seconds = 0;         ///< The host's time to keep track of a piece of many rows.

    double merge_seconds = 0;  ///< To make private copies and merge them, if it is shared.
    double held_bytes = 0;     ///< Of what it touches, those that some device keeps a copy of.

    /// The items below which a device runs no sooner for having fewer.
    [[nodiscard]] double saturation(const Traits& traits) const;
};

/// A device's speeds at one kind of work, as seconds for each item or byte.
struct Rates {
    double kernel = 0;
    double upload = 0;
    double download = 0;
};

/// What a device did in a launch, or in a piece of one, by its own clock.
struct Sample {
    double items = 0;
    double kernel_seconds = 0;
    double upload_bytes = 0;
    double upload_seconds = 0;
    double download_bytes = 0;
    double download_seconds = 0;

    struct Piece {
        double items;
        double seconds;
    };
    std::vector<Piece> pieces{};  ///< Its kernel commands, in order.
    double host_overhead =
        1;  ///< The host's time for its pieces over its own, where that is known.
};

/// Predicts one device's time for a share of one launch. It refers to its arguments.
class CostModel {
public:
    CostModel(const LaunchCost& launch, const DeviceCost& load, const Traits& traits, Rates rates)
        : launch_(&launch), load_(&load), traits_(&traits), rates_(rates) {}

    /// With transfers that will pay off over several launches spread over those.
    [[nodiscard]] double seconds(std::uint64_t units, bool shared) const;

    /// The most units that it can do, as part of a shared launch, in the given time.
    [[nodiscard]] std::uint64_t capacity(double limit_seconds) const;

    /// How many chunks best overlap this launch's own transfers with its kernel.
    [[nodiscard]] std::uint64_t chunks(std::uint64_t units) const;

    /// The time that one more unit adds to a long run of chunks.
    [[nodiscard]] double unit_seconds() const;

    /// The time to send away one unit's data that is now on the device.
    [[nodiscard]] double resident_unit_seconds() const;

    /// The fewest units that fill the device and outweigh a command's fixed cost. In irregular
    /// work any piece may be far dearer than the average, so they are smaller.
    [[nodiscard]] std::uint64_t min_piece(bool irregular) const;

private:
    struct Stages;
    [[nodiscard]] Stages stages(std::uint64_t units, bool weighted) const;
    [[nodiscard]] double chunk_seconds() const;
    [[nodiscard]] double chunks(const Stages& stages, std::uint64_t units) const;

    const LaunchCost* launch_;
    const DeviceCost* load_;
    const Traits* traits_;
    Rates rates_;
};

/// Whole units in proportion to the weights, which are not all zero. They sum to `units`.
[[nodiscard]] std::vector<std::uint64_t> apportion(std::uint64_t units,
                                                   const std::vector<double>& weights);

}  // namespace yoke::detail
