#pragma once

#include <memory>
#include <span>
#include <vector>

#include "infer/analysis.hpp"
#include "infer/argument_bounds.hpp"
#include "infer/declared_bounds.hpp"
#include "infer/range_program.hpp"
#include "plan/grid.hpp"

namespace yoke::detail {

/// What can be told of a launch in a small part of the time that infer() takes. A kernel's summary
/// is compiled once into short programs of interval arithmetic, which each launch then runs.
class LaunchBounds {
public:
    explicit LaunchBounds(const KernelAnalysis& analysis);

    struct Result {
        /// If false, infer() would find no `overrun` and no `always_outside`, in any variant.
        /// Nor would sure_accesses() leave a declaration, or a kernel with no loop make an exact
        /// read of what is declared as overwritten.
        bool may_be_refused = false;
        /// Within grid.whole(). No item outside it writes to an array, and a work-group with no
        /// item in it has no effect at all. If there is no such item, every dimension is empty.
        Piece active;
    };

    /// The arguments are by parameter, and the range is not empty. Any thread may call it, and it
    /// does not allocate, but for the first launch that has a declaration.
    [[nodiscard]] Result evaluate(const Grid& grid,
                                  std::span<const ArgumentBounds> arguments) const;

private:
    /// Those of one variant.
    struct Programs {
        /// Gives whether an access may be outside, and the active ids of each dimension.
        bounds::RangeProgram quick;
        /// Run only if one may be. Gives whether one with a linear address may be. Of those that
        /// need not be linear, it gives as sets of bits which may be outside, and which happen.
        bounds::RangeProgram thorough;
    };

    std::vector<Programs> programs_;
    std::shared_ptr<bounds::DeclarationCheck> declarations_;
};

}  // namespace yoke::detail
