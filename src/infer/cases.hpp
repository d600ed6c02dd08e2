#pragma once

#include <span>
#include <vector>

#include "infer/evaluator.hpp"

namespace yoke::detail {

/// One way in which an access can happen.
struct Case {
    Facts facts;
    Linear address;
    std::vector<std::size_t> loops;  ///< That the guard and the address depend on.
};

// These throw Budget::Exhausted.

/// All the ways in which some items can make an access.
[[nodiscard]] std::vector<Case> cases_of(const Evaluation& evaluation, const Access& access,
                                         const Piece& items);

/// The same for several accesses, in their order.
[[nodiscard]] std::vector<std::vector<Case>> cases_of(const Evaluation& evaluation,
                                                      std::span<const Access* const> accesses,
                                                      const Piece& items);

/// Whether an item makes the access, whatever the data.
[[nodiscard]] bool surely_makes(const Evaluation& evaluation, const Access& access,
                                const Sizes& item);

[[nodiscard]] inline Piece only_item(const Sizes& item) {
    return {{{item[0], item[0] + 1}, {item[1], item[1] + 1}, {item[2], item[2] + 1}}};
}

}  // namespace yoke::detail
