#pragma once

#include <memory>
#include <tuple>
#include <utility>

#include "plan/rectangles.hpp"
#include "plan/run_map.hpp"

namespace yoke::detail {

/// A value for each byte of [0, size). While it is updated by columns, it keeps rows that are alike
/// once, so that a column costs little more than one run does.
template <class Value>
class RegionMap {
public:
    explicit RegionMap(std::uint64_t size, Value initial = {}) : flat_(size, std::move(initial)) {}

    /// Calls `visitor(Interval, const Value&)` for each part of the region, in order.
    template <class Visitor>
    void visit(const Region& region, Visitor visitor) const {
        if (rows_) return visit_rows(region, visitor);
        for (const Interval run : region.runs()) flat_.visit(run, visitor);
    }

    /// Calls `visitor(const Value&)` at least once with each value that the region has.
    template <class Visitor>
    void visit_values(const Region& region, Visitor visitor) const {
        const auto give = [&](Interval, const Value& value) { visitor(value); };
        if (!rows_) {
            const Interval hull = region.hull();
            if (region.runs().size() > 1 && hull.end <= size()) {
                const auto [value, end] = flat_.at(hull.begin);
                if (hull.end <= end) return visitor(*value);
            }
            return visit(region, give);
        }
        for (const Rectangle& part : rectangles_of(region, size(), pitch_))
            rows_->visit(part.rows,
                         [&](Interval, const Row& row) { row.visit(part.columns, give); });
    }

    /// The bytes of the region whose value passes the test.
    template <class Test>
    [[nodiscard]] Region where(const Region& region, Test test) const {
        Region found;
        if (rows_ || region.runs().size() >= min_rows_for_pitch) {
            bool some = false;
            bool all = true;
            visit_values(region, [&](const Value& value) {
                some = some || test(value);
                all = all && test(value);
            });
            if (!some) return found;
            if (all && region.hull().end <= size()) return region;
        }
        visit(region, [&](Interval run, const Value& value) {
            if (test(value)) found.append(run);
        });
        return found;
    }

    /// Whether all of the region's values pass the test.
    template <class Test>
    [[nodiscard]] bool all_of(const Region& region, Test test) const {
        bool all = true;
        visit_values(region, [&](const Value& value) { all = all && test(value); });
        return all;
    }

    /// Calls `change(Value&)` for parts of the region. It must change equal values alike.
    template <class Change>
    void update(const Region& region, Change change) {
        if (region.runs().size() >= min_rows_for_pitch) choose_layout(region);
        if (rows_) return update_rows(region, change);
        for (const Interval run : region.runs()) flat_.update(run, change);
    }

    /// How many values are stored.
    [[nodiscard]] std::size_t segment_count() const {
        if (!rows_) return flat_.segment_count();
        std::size_t count = 0;
        rows_->visit(Interval::all(),
                     [&](Interval, const Row& row) { count += row.segment_count(); });
        return count;
    }

private:
    using Row = RunMap<Value>;

    [[nodiscard]] std::uint64_t size() const { return flat_.size(); }

    /// A change of layout costs about as much as the update would have.
    void choose_layout(const Region& region) {
        const std::uint64_t pitch = pitch_of(region);
        if (rows_ && pitch != pitch_) {
            visit(Interval::all(), [&](Interval run, const Value& value) {
                flat_.update(run, [&](Value& own) { own = value; });
            });
            rows_.reset();
        }
        if (rows_ || pitch == 0 || pitch >= size() || flat_.segment_count() > region.runs().size())
            return;
        const Row flat = std::exchange(flat_, Row(size()));
        pitch_ = pitch;
        rows_ = std::make_unique<RunMap<Row>>(divide_up(size(), pitch), Row(pitch));
        flat.visit(Interval::all(), [&](Interval run, const Value& value) {
            update_rectangles(run, [&](Value& own) { own = value; });
        });
    }

    template <class Visitor>
    void visit_rows(const Region& region, Visitor& visitor) const {
        const Row* row = nullptr;
        std::uint64_t alike_end = 0;  // Of the bytes whose rows are like that one.
        for (Interval rest : region.runs()) {
            for (rest.end = std::min(rest.end, size()); !rest.empty();) {
                if (rest.begin >= alike_end) {
                    std::tie(row, alike_end) = rows_->at(rest.begin / pitch_);
                    alike_end *= pitch_;
                }
                const std::uint64_t column = rest.begin % pitch_;
                const auto [value, column_end] = row->at(column);
                const std::uint64_t end =
                    row->only() != nullptr ? alike_end : rest.begin - column + column_end;
                visitor(Interval{rest.begin, std::min(end, rest.end)}, *value);
                rest.begin = end;
            }
        }
    }

    template <class Change>
    void update_rectangles(const Region& region, const Change& change) {
        const auto apply = [&](const Rectangle& part) {
            rows_->update(part.rows, [&](Row& row) { row.update(part.columns, change); });
        };
        for (const Rectangle& part : rectangles_of(region, size(), pitch_)) apply(part);
        // What fills the last row up keeps the last byte's value, so that the rows can be alike.
        if (size() % pitch_ != 0 && region.hull().end >= size() &&
            region.contains(Interval{size() - 1, size()}))
            apply({{rows_->size() - 1, rows_->size()}, {size() % pitch_, pitch_}});
    }

    template <class Change>
    void update_rows(const Region& region, const Change& change) {
        update_rectangles(region, change);
        const Value* const only = rows_->only() != nullptr ? rows_->only()->only() : nullptr;
        if (only == nullptr) return;
        flat_ = Row(size(), *only);
        rows_.reset();
    }

    Row flat_;  ///< While there are rows, only its size counts.
    std::uint64_t pitch_ = 0;
    std::unique_ptr<RunMap<Row>> rows_;
};

}  // namespace yoke::detail
