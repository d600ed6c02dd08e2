#pragma once

#include <cstdint>
#include <limits>

namespace yoke::detail {

/// Decides from timings whether a chain is worth folding, and how many passes through it one launch
/// may make. It is pure: no device, thread or clock.
class FoldPolicy {
public:
    /// What some passes took.
    struct Timing {
        bool folded = true;
        std::uint64_t passes = 1;
        double seconds = 0;
    };

    /// What is known before any timing.
    struct Prior {
        bool cpus_only = false;
        double launch_seconds = 0;      ///< What the launches of a pass cost, beside their kernels.
        std::uint64_t safe_passes = 1;  ///< A launch of so many is surely short.
    };

    enum class Advice : std::uint8_t {
        fold,
        compare,   ///< Time some passes that are not folded.
        slower,    ///< Do not fold: it takes longer.
        too_long,  ///< Do not fold: one pass could trip a display's watchdog.
    };

    explicit FoldPolicy(const Prior& prior) : prior_(prior) {}

    void observe(const Timing& timing);

    [[nodiscard]] Advice advice() const;

    /// Whether the next timing is worth waiting for.
    [[nodiscard]] bool is_learning() const;

    [[nodiscard]] std::uint64_t max_passes() const;

private:
    struct Record {
        int timings = 0;
        double best = std::numeric_limits<double>::infinity();  ///< Seconds for a pass.
    };

    [[nodiscard]] bool is_in_doubt() const;

    Prior prior_;
    Timing latest_;  ///< Of a folded launch.
    Record folded_;
    Record unfolded_;
};

}  // namespace yoke::detail
