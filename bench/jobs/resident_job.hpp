#pragma once

#include <cstddef>
#include <functional>
#include <numeric>
#include <string>
#include <variant>
#include <vector>

namespace yoke::bench {

/// One launch of a ResidentJob's round.
struct Step {
    std::string kernel;
    std::vector<std::size_t> arrays;                  ///< Indices of the job's arrays.
    std::vector<std::variant<int, float>> scalars{};  ///< The arguments that follow them.
};

/// Rounds of launches over one range, on arrays of a float per item that stay on the devices, with
/// one wait. Each run goes on from the last. The arrays never settle, so a launch that is lost,
/// repeated or rounded differently in any run still shows at the end.
struct ResidentJob {
    std::string source;
    std::vector<std::size_t> sizes;    ///< One or two.
    std::vector<std::size_t> group{};  ///< In one dimension it may be empty, for a free choice.
    std::size_t arrays = 1;
    std::vector<Step> steps{};
    std::size_t rounds = 1;
    bool swaps = false;  ///< Whether the first two arrays change places after each round.

    [[nodiscard]] std::size_t items() const {
        return std::reduce(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
    }

    /// What an array holds before the first run: random values well inside (0, 1).
    [[nodiscard]] std::vector<float> initial_values(std::size_t array) const;
};

/// At this rate the logistic map is chaotic, and stays clear of 0 and 1.
inline constexpr float logistic_rate = 3.9F;

/// sum[i] += x[i], which all devices round alike.
[[nodiscard]] ResidentJob accumulate_job(std::size_t items, std::size_t launches);

/// Launches of one work-group each, on an array each, that iterate the logistic map.
[[nodiscard]] ResidentJob independent_job(std::size_t launches, int iterations);

/// One step of the logistic map a round.
[[nodiscard]] ResidentJob logistic_job(std::size_t items, std::size_t rounds);

/// A ping-pong stencil, which all devices round alike. `side` is a multiple of 64.
[[nodiscard]] ResidentJob wave_job(std::size_t side, std::size_t rounds);

/// Eight different element-wise kernels in place, on an array of so many mebibytes.
[[nodiscard]] ResidentJob chain_job(std::size_t mebibytes);

}  // namespace yoke::bench
