#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "infer/generator/dice.hpp"
#include "infer/generator/interpreter.hpp"
#include "plan/footprint.hpp"

namespace yoke::test::generator {

using namespace detail;

inline constexpr std::int64_t longest_array = 1 << 17;

/// What is wrong, or nothing.
using Fault = std::optional<std::string>;

/// What a launch really does to one array.
class Truth {
public:
    /// Makes the array about as long as the launch needs.
    Truth(std::vector<Use> uses, Type type, Dice& dice)
        : uses_(std::move(uses)), element_size_(static_cast<std::int64_t>(type.size())) {
        for (const Use& use : uses_) {
            if (use.element < longest_array) length_ = std::max(length_, use.element + 1);
        }
        if (dice.percent(40)) length_ = std::max<std::int64_t>(1, length_ + dice.between(-3, 40));
        if (dice.percent(3)) length_ = 0;
        start_ = dice.percent(20) ? 192 : 0;
    }

    [[nodiscard]] Interval bytes() const { return {start_, start_ + length_ * element_size_}; }

    [[nodiscard]] bool overruns() const {
        return std::ranges::any_of(uses_, [&](const Use& use) { return !is_inside(use); });
    }

    [[nodiscard]] bool overruns_at(std::int64_t byte) const {
        return std::ranges::any_of(uses_, [&](const Use& use) {
            const std::int64_t first = use.element * element_size_;
            return !is_inside(use) && first <= byte && byte < first + element_size_;
        });
    }

    [[nodiscard]] AccessRegions touch(const Piece& piece) const {
        std::vector<Interval> read;
        std::vector<Interval> written;
        for (const Use& use : uses_) {
            if (is_inside(use) && holds(piece, use.item)) {
                const std::uint64_t first = start_ + use.element * element_size_;
                (use.writes ? written : read).push_back({first, first + element_size_});
                if (use.reduction) read.push_back(written.back());
            }
        }
        return {Region(std::move(read)), Region(std::move(written))};
    }

    [[nodiscard]] bool is_written_outside(const Piece& piece) const {
        return std::ranges::any_of(
            uses_, [&](const Use& use) { return use.writes && !holds(piece, use.item); });
    }

    /// Whether an item touches an element that a footprint does not give its work-group.
    [[nodiscard]] bool leaves(const Footprint& declared, const Grid& grid) const {
        const std::size_t last = grid.dimensions - 1;
        return std::ranges::any_of(uses_, [&](const Use& use) {
            const std::uint64_t unit = (use.item[last] - grid.offset[last]) / grid.group[last];
            const std::uint64_t first = start_ + use.element * element_size_;
            return is_inside(use) && !declared.touch(grid.piece(last, {unit, unit + 1}))
                                          .all()
                                          .contains(Interval{first, first + element_size_});
        });
    }

    /// What split() declares, with the elements for each id that come nearest to the length.
    [[nodiscard]] Footprint split(const Grid& grid) const {
        const std::size_t last = grid.dimensions - 1;
        const std::uint64_t each = divide_up(length_, grid.offset[last] + grid.size[last]);
        Pattern own = Pattern::fixed(bytes());
        own.width = std::max<std::uint64_t>(each, 1) * element_size_;
        own.axes[last].step = static_cast<std::int64_t>(own.width);
        return {{own}, {own}, {}};
    }

    /// An element that one unit writes and another touches.
    [[nodiscard]] std::optional<std::int64_t> conflict(const Grid& grid, std::size_t cut) const {
        const auto unit = [&](const Use& use) {
            return (use.item[cut] - grid.offset[cut]) / grid.thickness(cut);
        };
        std::map<std::int64_t, std::uint64_t> writers;
        for (const Use& use : uses_) {
            if (use.writes && is_inside(use)) writers[use.element] = unit(use);
        }
        for (const Use& use : uses_) {
            const auto writer = writers.find(use.element);
            if (writer != writers.end() && writer->second != unit(use)) return use.element;
        }
        return std::nullopt;
    }

    /// Those that are inside the array, in the order in which one device makes them.
    [[nodiscard]] std::vector<Use> uses() const {
        std::vector<Use> inside = uses_;
        std::erase_if(inside, [&](const Use& use) { return !is_inside(use); });
        return inside;
    }

private:
    static bool holds(const Piece& piece, const Sizes& item) {
        const auto along = [&](std::size_t d) { return piece[d].contains({item[d], item[d] + 1}); };
        return along(0) && along(1) && along(2);
    }

    [[nodiscard]] bool is_inside(const Use& use) const {
        return 0 <= use.element && use.element < length_;
    }

    std::vector<Use> uses_;
    std::int64_t element_size_;
    std::int64_t length_ = 1;
    std::uint64_t start_ = 0;
};

}  // namespace yoke::test::generator
