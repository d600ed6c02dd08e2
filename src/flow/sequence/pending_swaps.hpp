#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <yoke/array.hpp>

#include "exec/job.hpp"
#include "flow/sequence/array_extent.hpp"
#include "prepare/binding.hpp"

namespace yoke::detail {

/// Swaps that have been put off: which array holds the contents that another should have.
/// Arrays that it does not name hold their own. It works only on arrays, those of its swaps
/// included, that pass require_undivided().
class PendingSwaps {
public:
    /// The two exchange the contents that they should have.
    void swap(const AnyArray& a, const AnyArray& b);

    /// These swaps, and then those.
    [[nodiscard]] PendingSwaps then(const PendingSwaps& later) const;

    [[nodiscard]] AnyArray holder_of(const AnyArray& array) const;

    /// Replaces each array, or part of one, by the same bytes of its holder.
    void recast(std::vector<Binding>& bindings) const;

    /// Whether every array holds its own contents.
    [[nodiscard]] bool is_settled() const;

    /// Gives each array its contents. Arrays that own their memory trade it, and others are copied:
    /// gives those jobs. The scheduler's lock must not be held.
    std::vector<JobPtr> settle() const;

    /// Throws ArgumentError if the swaps cannot be made now. The scheduler's lock must be held.
    void require_possible() const;

    /// As require_undivided_by(), for each array of the swaps.
    void require_undivided(std::span<const ArrayExtent> extents) const;

    /// Whether a swap names an array from part() or as().
    [[nodiscard]] bool has_parts() const;

private:
    struct Entry {
        AnyArray array;
        AnyArray holder;
    };

    AnyArray& entry(const AnyArray& array);

    std::vector<Entry> entries_;
};

/// Throws ArgumentError if the two cannot be swapped, whatever views there are. They are of one
/// runtime, whose mutex must be held.
void require_swappable(const AnyArray& a, const AnyArray& b);

/// Throws ArgumentError if a swap of this array would take only some bytes of an extent, which
/// would then have two holders. The scheduler's lock must be held.
void require_undivided_by(const AnyArray& swapped, std::span<const ArrayExtent> extents);

}  // namespace yoke::detail
