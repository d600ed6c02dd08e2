#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <yoke/error.hpp>

namespace yoke {

/// A size or an index. It converts from any integer, and refuses a negative one.
class Count {
public:
    template <std::integral T>
    constexpr Count(T value) : value_(static_cast<std::uint64_t>(value)) {
        if constexpr (std::is_signed_v<T>) {
            if (value < 0) {
                throw ArgumentError("a size or index cannot be negative, but this one is " +
                                    std::to_string(value));
            }
        }
    }
    constexpr operator std::uint64_t() const { return value_; }

private:
    std::uint64_t value_;
};

/// The work-items of a launch, in one to three dimensions.
///
///     Range(n)
///     Range(width, height).group(16, 16).round_up()
class Range {
public:
    using Sizes = std::array<std::uint64_t, 3>;

    explicit Range(Count x) : dimensions_(1), sizes_{x, 1, 1} {}
    Range(Count x, Count y) : dimensions_(2), sizes_{x, y, 1} {}
    Range(Count x, Count y, Count z) : dimensions_(3), sizes_{x, y, z} {}

    /// This range in work-groups of the given size, which must divide it. With none, yoke chooses.
    [[nodiscard]] Range group(Count x, Count y = 1, Count z = 1) const;

    /// This range with global ids that start at the given ones.
    [[nodiscard]] Range offset(Count x, Count y = 0, Count z = 0) const;

    /// This range padded to whole work-groups, for a kernel that guards against the extra items.
    [[nodiscard]] Range round_up() const;

    [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
    /// Before any padding; 1 in unused dimensions.
    [[nodiscard]] const Sizes& sizes() const { return sizes_; }
    /// All zero when no group size was given.
    [[nodiscard]] const Sizes& group_sizes() const { return group_sizes_; }
    [[nodiscard]] const Sizes& offsets() const { return offsets_; }
    [[nodiscard]] bool rounds_up() const { return rounds_up_; }

private:
    std::size_t dimensions_;
    Sizes sizes_;
    Sizes group_sizes_{};
    Sizes offsets_{};
    bool rounds_up_ = false;
};

}  // namespace yoke
