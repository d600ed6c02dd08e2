#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "infer/facts.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

// From addresses to patterns. An address counts from the start of `bytes`, the argument's part of
// its array, and a pattern from the start of the array.

/// A pattern that follows the id of dimension `cut`, and covers every access of `size` bytes at an
/// address that meets the facts.
[[nodiscard]] Pattern covering_pattern(const Facts& facts, const Linear& address,
                                       std::uint64_t size, std::size_t cut, Interval bytes);

/// Where some accesses of `size` bytes may be in an array: within a region, at a multiple of
/// `stride` past `phase`.
struct Places {
    Region region;
    std::uint64_t size = 1;
    std::uint64_t stride = 1;
    std::uint64_t phase = 0;

    /// The multiples whose accesses lie within a run.
    [[nodiscard]] Interval elements_in(Interval run) const;
    friend bool operator==(const Places&, const Places&) = default;
};

/// They cover those that are inside `bytes`. With a cut, the region leaves out the gaps between
/// rows that its id goes along.
[[nodiscard]] Places places_of(const Facts& facts, const Linear& address, std::uint64_t size,
                               std::optional<std::size_t> cut, Interval bytes);

/// Accesses that surely happen: one at `start` plus each combination of the steps, within `clip`.
struct Lattice {
    struct Step {
        Wide factor;
        Span range;
        friend bool operator==(const Step&, const Step&) = default;
    };

    Wide start = 0;
    Wide size = 0;
    InlineVector<Step, 4> steps{};  ///< The three ids', then any loops'.
    std::optional<Span> clip{};     ///< Of the addresses.

    /// If the facts describe such a set.
    [[nodiscard]] static std::optional<Lattice> of(const Facts& facts, const Linear& address,
                                                   std::uint64_t size);

    /// Its lowest and highest address, if both are known to be reached.
    [[nodiscard]] std::optional<Span> ends() const;

    /// A pattern that has only bytes of it, for any piece of the cut.
    [[nodiscard]] std::optional<Pattern> exact_pattern(std::size_t cut, Interval bytes) const;
};

/// Joins those that differ only by lying side by side, as the fields of a struct do.
[[nodiscard]] std::vector<Lattice> join_neighbours(std::vector<Lattice> lattices);

}  // namespace yoke::detail
