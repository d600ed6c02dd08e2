#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

namespace yoke::bench {

/// All of a launch but its arrays, so that yoke and the baselines cannot differ in it.
/// A "row" is one id of the last dimension, and a "band" is the rows that are never cut apart.
struct KernelCall {
    /// Any group size that a device might prefer divides this.
    static constexpr std::size_t rows_per_free_band = 4096;

    std::string source;
    std::string name;
    std::vector<std::size_t> sizes;    ///< One or two. The rows are a whole number of bands.
    std::vector<std::size_t> group{};  ///< In one dimension it may be empty, for a free choice.
    std::vector<std::variant<int, float>> scalars{};  ///< The arguments that follow the arrays.

    [[nodiscard]] std::size_t rows() const { return sizes.back(); }
    [[nodiscard]] std::size_t rows_per_band() const {
        return group.empty() ? rows_per_free_band : group.back();
    }
    [[nodiscard]] std::size_t bands() const { return rows() / rows_per_band(); }
};

}  // namespace yoke::bench
