#pragma once

#include <algorithm>
#include <cstdint>

#include "plan/region.hpp"

namespace yoke::detail {

/// How a program has used an array so far, as a forecast of how it will.
class AccessHistory {
public:
    /// `moved` says whether much of the array had to be brought to the launch.
    void launched(bool wrote, bool moved);
    void host_read(Interval bytes);
    /// Much of it, so that devices will need it again.
    void host_wrote();

    /// The part of a transfer's cost that falls to the next launch, if later ones use the data
    /// where it lands. Data that has long been left alone is likely to be left alone for as long
    /// again.
    [[nodiscard]] double transfer_weight() const;

    /// How likely the host is to read what the next launch writes.
    [[nodiscard]] double read_chance() const;

    /// What the host will read after the next launch that writes, where it has kept to a rhythm.
    [[nodiscard]] Interval expected_read() const;

    /// Whether no launch has had it.
    [[nodiscard]] bool is_new() const { return uses_since_write_ == 0 && uses_per_write_ == 0; }

    /// Whether the last launch wrote it, so that the next may need it from another device.
    [[nodiscard]] bool is_fresh_result() const { return fresh_result_; }

private:
    std::uint64_t settled_for_ = 0;  ///< Launches since it last moved.
    std::uint64_t uses_since_write_ = 0;
    std::uint64_t uses_per_write_ = 0;
    std::uint64_t writes_since_read_ = 0;
    std::uint64_t writes_per_read_ = 0;
    bool reads_are_regular_ = false;
    bool fresh_result_ = false;
    Interval read_;
};

}  // namespace yoke::detail
