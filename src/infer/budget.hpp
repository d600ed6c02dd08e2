#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <vector>

namespace yoke::detail {

/// A bound on the work of evaluating a summary. A step is about one term of one linear form, so the
/// outcome does not depend on the machine.
class Budget {
public:
    struct Exhausted : std::exception {};
    /// Only one value took too long. The evaluation may be tried again, and will leave it unknown.
    struct Abandoned : Exhausted {};

    /// A few tenths of a second, and hundreds of times what an ordinary kernel takes.
    static constexpr std::uint64_t max_steps = 20'000'000;

    /// Throws Exhausted, then and ever after, once too many are spent.
    void spend(std::uint64_t steps) {
        spent_ += steps;
        if (spent_ > max_steps) throw Exhausted();
    }

    [[nodiscard]] std::uint64_t spent() const { return spent_; }

    /// Throws Abandoned. An evaluation cannot just go on, since it replays its choices for each
    /// case, and would then meet others than it made.
    [[noreturn]] void abandon(std::uint32_t node) {
        abandoned_.push_back(node);
        throw Abandoned();
    }
    [[nodiscard]] bool has_abandoned(std::uint32_t node) const {
        return std::ranges::find(abandoned_, node) != abandoned_.end();
    }

private:
    std::uint64_t spent_ = 0;
    std::vector<std::uint32_t> abandoned_;
};

}  // namespace yoke::detail
