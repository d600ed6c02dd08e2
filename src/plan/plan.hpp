#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/region.hpp"

namespace yoke::detail {

// Reasons that a launch may have without a plan too.
inline constexpr std::string_view one_device_reason = "one device is as fast as several would be";
inline constexpr std::string_view fixed_shares_reason = "the shares are fixed";

/// One device's part in a Plan.
struct Part {
    Interval units;               ///< Its share; in a dynamic plan, only where it starts.
    std::uint64_t max_piece = 0;  ///< Units in a chunk. Zero if the device takes no part at all.
    bool streamed =
        false;  ///< Its data does not fit, so each chunk leaves the device once it has run.

    // For a dynamic plan:
    std::uint64_t min_piece = 1;
    double min_piece_seconds = 0;  ///< A shorter piece would take longer to issue than to run.
    unsigned depth = 1;            ///< Pieces in flight that keep it busy.
    double unit_seconds = 0;       ///< Zero if unknown: it then starts with a small piece.
    double peak = 1;               ///< Stands in for `unit_seconds` while that is unknown.
    double startup_seconds = 0;    ///< Before its first piece can run.
    double steal_seconds = 0;      ///< For each of its units that another device takes.
};

/// How a launch is divided. The parts' units tile the launch, in device order.
struct Plan {
    std::vector<Part> parts;
    bool dynamic = false;  ///< Pieces are handed out as the devices finish them; see WorkStealer.
    std::string_view reason;
    bool is_trial = false;  ///< It departs from the best shares for once, to measure a device.

    /// The devices that may take part.
    [[nodiscard]] std::size_t sharers() const {
        return static_cast<std::size_t>(
            std::ranges::count_if(parts, [](const Part& part) { return part.max_piece > 0; }));
    }
    [[nodiscard]] std::size_t largest_part() const {
        const auto size = [](const Part& part) { return part.units.size(); };
        return static_cast<std::size_t>(std::ranges::max_element(parts, {}, size) - parts.begin());
    }
};

}  // namespace yoke::detail
