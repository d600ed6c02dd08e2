#include "flow/sequence/cycle.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t max_rounds = 64;

}  // namespace

Cycle::Cycle(const Recording& recording) : steps_per_round_(recording.steps().size()), swaps_(1) {
    while (!closes_ && rounds() < max_rounds) {
        for (const BoundLaunch& step : recording.steps())
            swaps_.back().recast(steps_.emplace_back(step).bindings);
        swaps_.push_back(swaps_.back().then(recording.swaps()));
        closes_ = swaps_.back().is_settled();
    }
}

}  // namespace yoke::detail
