#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

namespace yoke::detail {

/// Guesses which device will want all of the next array that is made from the caller's values, so
/// that it can be uploaded while it is still being copied. The scheduler's lock guards it.
class UploadPredictor {
public:
    /// Tells where such an array's first launch had all of it, if anywhere.
    void observe(std::optional<std::size_t> device) {
        streak_ = device == device_ ? std::min(streak_ + 1, min_streak) : 1;
        device_ = device;
        unconfirmed_ = 0;
    }

    /// Starts with a guess, for a program that was written for this device.
    void presume(std::size_t device) {
        device_ = device;
        streak_ = min_streak;
    }

    /// Each guess counts as unconfirmed until the next observation, so guessing stops in a program
    /// that makes arrays and launches on none.
    [[nodiscard]] std::optional<std::size_t> guess() {
        if (streak_ < min_streak || unconfirmed_ == max_unconfirmed) return std::nullopt;
        ++unconfirmed_;
        return device_;
    }

private:
    static constexpr int min_streak = 2;
    static constexpr int max_unconfirmed = 32;

    std::optional<std::size_t> device_;
    int streak_ = 0;
    int unconfirmed_ = 0;
};

}  // namespace yoke::detail
