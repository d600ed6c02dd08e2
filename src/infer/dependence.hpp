#pragma once

#include <optional>
#include <span>
#include <vector>

#include "infer/cases.hpp"
#include "infer/shapes.hpp"

namespace yoke::detail {

/// Tells whether the units of a launch really depend on each other through one array. It is exact
/// to the byte where a footprint has only runs, and takes far longer.
class DependenceTest {
public:
    /// `parameters` are those that point into the array. Throws Budget::Exhausted, as do the rest.
    DependenceTest(std::span<const KernelSummary> variants, const Grid& grid,
                   std::span<const ArgumentValue> argument_values,
                   std::span<const std::size_t> parameters);
    DependenceTest(const DependenceTest&) = delete;
    DependenceTest& operator=(const DependenceTest&) = delete;

    struct Dependence {
        const Access* write = nullptr;
        const Access* read = nullptr;
    };

    /// A write by one unit that another may read. A reduction counts only as a write.
    [[nodiscard]] std::optional<Dependence> find_dependence(const Grid& grid, std::size_t cut);

    /// Whether two units may write one byte.
    [[nodiscard]] bool may_both_write(const Grid& grid, std::size_t cut);

    struct Write {
        const Access* access = nullptr;
        Places places;
    };

    /// They cover every write.
    [[nodiscard]] std::vector<Write> writes() const;

private:
    struct Site {
        const Access* access = nullptr;
        Case which;
        Interval bytes;      ///< Of its argument.
        std::uint64_t size;  ///< Of the access.
    };

    /// The first write that may meet, in another unit, an access that passes the test.
    [[nodiscard]] std::optional<Dependence> find_meeting(const Grid& grid, std::size_t cut,
                                                         bool (*is_wanted)(const Access&));
    [[nodiscard]] bool may_meet(const Site& a, const Site& b, const Grid& grid, std::size_t cut);

    Budget budget_;
    std::vector<Site> sites_;
};

}  // namespace yoke::detail
