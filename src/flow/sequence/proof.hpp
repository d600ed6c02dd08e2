#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "flow/sequence/fold_facts.hpp"

namespace yoke::detail {

/// The max_passes calls of kernels in a folded one. More would take long to compile, and gain
/// little.
inline constexpr std::size_t max_calls = 32;

/// A step that may become a call in a folded kernel.
struct Link {
    const BoundLaunch* step;
    const FoldFacts* facts;
};
using Chain = std::span<const Link>;

/// One argument of a chain.
struct ChainArgument {
    std::size_t link = 0;
    std::size_t parameter = 0;

    [[nodiscard]] const FoldFacts::Parameter& use(Chain chain) const {
        return chain[link].facts->parameters[parameter];
    }
    [[nodiscard]] const Parameter& declared(Chain chain) const {
        return chain[link].step->kernel->parameters[parameter];
    }
};

/// An array, or a part of one, that some step of a chain writes.
struct WrittenArray {
    std::vector<ChainArgument> mentions;  ///< In order.

    /// Of all the mentions together.
    [[nodiscard]] Footprint footprint(Chain chain, std::size_t cut) const;
};

[[nodiscard]] std::vector<WrittenArray> written_arrays(Chain chain);

/// Why an item cannot run all the steps, as often as it likes, without regard to other items.
/// Empty if it can.
[[nodiscard]] std::string unfoldable_reason(Chain chain);

}  // namespace yoke::detail
