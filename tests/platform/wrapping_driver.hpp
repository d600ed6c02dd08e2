#pragma once

// A driver on top of PoCL, whose devices pass for cards with memory of their own. Layers sit above
// yoke's platform, so only this can get between it and a driver.

#include <atomic>

namespace yoke::test {

struct WrappingDriver {
    std::atomic<int> contexts = 0;
    /// The launch or transfer in the second context that this counts down to is refused.
    std::atomic<int> commands_until_failure = 0;
    std::atomic<int> failures = 0;
    std::atomic<const void*> last_mapped = nullptr;
};

[[nodiscard]] WrappingDriver& wrapping_driver();

}  // namespace yoke::test
