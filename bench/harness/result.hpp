#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace yoke::bench {

/// A contender's median time.
struct Timing {
    std::string name;
    double seconds = 0;
};

/// A figure and the bound that it should keep. Missing it is reported, and is not a failure.
struct Target {
    std::string figure;
    double value = 0;
    double bound = 0;
    bool is_minimum = false;

    [[nodiscard]] bool met() const { return is_minimum ? value >= bound : value <= bound; }
};

/// One of yoke's rounds, with each device's share of its last launch.
struct Round {
    double seconds = 0;
    std::vector<double> shares;
};

/// What one case found.
struct Result {
    std::vector<Timing> timings;  ///< yoke's comes first.
    std::vector<Target> targets;
    std::vector<Round> rounds;  ///< From the first, cold one on.
    nlohmann::ordered_json facts = nlohmann::ordered_json::object();
    bool in_means = true;  ///< False for a case of another kind than those that it is run with.

    [[nodiscard]] double seconds(std::string_view contender) const {
        const auto found = std::ranges::find(timings, contender, &Timing::name);
        if (found == timings.end()) {
            throw std::logic_error("no contender is named " + std::string(contender));
        }
        return found->seconds;
    }

    /// Sets the target that yoke takes at most `factor` times as long as the baseline.
    void expect_within(double factor, const std::string& baseline) {
        targets.push_back({"yoke / " + baseline, seconds("yoke") / seconds(baseline), factor});
    }

    /// Sets the target that yoke is at least `factor` times as fast as the baseline.
    void expect_faster(double factor, const std::string& baseline) {
        targets.push_back(
            {"speed-up over " + baseline, seconds(baseline) / seconds("yoke"), factor, true});
    }
};

/// A case that has been run.
struct Outcome {
    std::string name;
    Result result{};
    std::string error{};      ///< Why there is no result, or empty.
    double wall_seconds = 0;  ///< For the whole case, with its set-up and checks.

    [[nodiscard]] bool succeeded() const { return error.empty(); }
};

}  // namespace yoke::bench
