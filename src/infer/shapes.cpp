#include "infer/shapes.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

namespace yoke::detail {
namespace {

/// Rows that are closer than this are worth telling apart only if they keep the ids apart.
constexpr Wide min_pitch = 64;

bool is_moderate(Wide value) {
    return absolute(value) < power_of_two(62);
}

Interval ids_of(Span range) {
    return {static_cast<std::uint64_t>(range.low), static_cast<std::uint64_t>(range.high) + 1};
}

/// The part of `bytes` that accesses of `size` at these addresses can reach.
Interval reach(Span addresses, Wide size, Interval bytes) {
    const auto place = [&](Wide byte) {
        return bytes.begin + static_cast<std::uint64_t>(std::clamp<Wide>(byte, 0, bytes.size()));
    };
    return {place(addresses.low), place(addresses.high + size)};
}

/// A multiple of something that takes consecutive values.
struct Stride {
    Wide factor = 0;
    Linear index;
    std::optional<Span> digits{};  ///< The values that the index can have, if it is a digit.
};

/// An address as a sum of strides, one of which follows an id.
struct Decomposition {
    Stride along;
    Wide grain = 1;
    Wide origin = 0;
    InlineVector<Stride, 4> others;
};

/// The quotients of an id that an address has, finest first. Each is a quotient of the one before.
InlineVector<Atom, 4> nested_quotients(const Facts& facts, const Linear& address, Atom id) {
    InlineVector<Atom, 4> all;
    for (const auto& term : address.terms) {
        const auto& quotient = facts.definition(term.atom);
        if (quotient && quotient->numerator.terms == Linear::of(id).terms &&
            is_moderate(quotient->divisor))
            all.push_back(term.atom);
    }
    std::ranges::sort(all, std::greater(),
                      [&](Atom atom) { return facts.definition(atom)->divisor; });
    InlineVector<Atom, 4> nested;
    for (const Atom atom : all) {
        const Facts::Quotient& fine = *facts.definition(atom);
        const Facts::Quotient& coarse = nested.empty() ? fine : *facts.definition(nested.front());
        if (coarse.divisor % fine.divisor == 0 &&
            (coarse.numerator.constant - fine.numerator.constant) % fine.divisor == 0)
            nested.insert(nested.begin(), atom);
    }
    return nested;
}

/// Where an address has both an id and quotients of it, such as a group id, it is easier to see as
/// having the id's digits: the coarsest quotient, and the remainder of each division.
Decomposition decompose(const Facts& facts, Linear address, std::size_t cut) {
    Decomposition parts;
    for (Atom id = 0; id < 3; ++id) {
        const InlineVector<Atom, 4> quotients = nested_quotients(facts, address, id);
        if (quotients.empty() && id != cut && address.factor(id) == 0) continue;

        Atom top = id;
        Wide grain = 1;
        Wide origin = 0;
        for (const Atom quotient : quotients) {
            const auto& [numerator, divisor] = *facts.definition(quotient);
            const Wide base = divisor / grain;
            const Linear digit = Linear::of(top) + (numerator.constant + origin) / grain -
                                 Linear::of(quotient) * base;
            parts.others.push_back({address.factor(top), digit, Span{0, base - 1}});
            address = address - digit * address.factor(top);
            std::tie(top, grain, origin) = std::tuple(quotient, divisor, -numerator.constant);
        }
        const Stride stride{address.factor(top), Linear::of(top)};
        address = address.plus(stride.index, -stride.factor);
        if (id == cut) {
            std::tie(parts.along, parts.grain, parts.origin) = std::tuple(stride, grain, origin);
        } else {
            parts.others.push_back(stride);
        }
    }
    for (const auto& [atom, factor] : address.terms)
        parts.others.push_back({factor, Linear::of(atom)});
    return parts;
}

/// Of a form that is a constant plus some of the strides. Facts::bound() does not see that nested
/// quotients make digits.
Span bound_by_digits(const Facts& facts, const Linear& form, std::span<const Stride> strides) {
    const Span plain = facts.bound(form);
    if (std::ranges::count_if(strides, [](const Stride& s) { return s.digits.has_value(); }) < 2)
        return plain;
    Linear rest = form;
    Span sum;
    for (const Stride& stride : strides) {
        if (!stride.digits) continue;
        if (!is_moderate(stride.factor)) return plain;
        const Span own = facts.bound(stride.index);
        const Wide a = stride.factor * std::clamp(own.low, Wide{0}, stride.digits->high);
        const Wide b = stride.factor * std::clamp(own.high, Wide{0}, stride.digits->high);
        sum = {sum.low + std::min(a, b), sum.high + std::max(a, b)};
        rest = rest.plus(stride.index, -stride.factor);
    }
    const Span others = facts.bound(rest);
    if (!is_moderate(others.low) || !is_moderate(others.high)) return plain;
    return {std::max(plain.low, sum.low + others.low),
            std::min(plain.high, sum.high + others.high)};
}

/// The strides that step over all that the cut's id covers, as rows do over a column.
struct Rows {
    Linear sum{};
    Span span{};
    Wide pitch = 0;
    InlineVector<Stride, 4> within{};  ///< The other strides.
};

Rows rows_of(const Facts& facts, const Decomposition& parts) {
    const Span along = facts.bound(parts.along.index);
    const Wide covered = absolute(parts.along.factor) * std::max<Wide>(along.high - along.low, 1);
    Rows none{.within = parts.others};
    Rows rows;
    InlineVector<Stride, 4> across;
    for (const Stride& stride : parts.others) {
        if (covered == 0 || absolute(stride.factor) <= covered ||
            facts.bound(stride.index).is_point()) {
            rows.within.push_back(stride);
            continue;
        }
        across.push_back(stride);
        rows.sum = rows.sum + stride.index * stride.factor;
        rows.pitch = greatest_divisor(rows.pitch, stride.factor);
    }
    if (rows.pitch < min_pitch && rows.pitch <= covered) return none;
    const Span span = bound_by_digits(facts, rows.sum, across);
    if (!is_moderate(span.low) || !is_moderate(span.high) || !is_moderate(rows.pitch)) return none;
    rows.span = {-floor_divide(-span.low, rows.pitch), floor_divide(span.high, rows.pitch)};
    const Wide count = rows.span.high - rows.span.low + 1;
    if (count < 1 || count > Pattern::max_rows) return none;
    return rows;
}

/// Whether `form` grows with `address`, or falls, and has no other atom: +1, -1, or else 0.
int direction_along(const Linear& form, const Linear& address) {
    const Linear scaled = form * address.common_factor();
    if (scaled.terms == address.terms) return 1;
    return (scaled * -1).terms == address.terms ? -1 : 0;
}

}  // namespace

Pattern covering_pattern(const Facts& facts, const Linear& address, std::uint64_t size,
                         std::size_t cut, Interval bytes) {
    Pattern pattern = Pattern::fixed(reach(facts.bound(address), size, bytes));
    pattern.axes[cut].ids = ids_of(facts.range(static_cast<Atom>(cut)));
    const Decomposition parts = decompose(facts, address, cut);
    if (parts.along.factor == 0 || !is_moderate(parts.along.factor)) return pattern;

    const Rows rows = rows_of(facts, parts);
    const Linear in_row = address - rows.sum + rows.span.low * rows.pitch + Wide{bytes.begin};
    const Span row = facts.bound(in_row);
    const Span own =
        bound_by_digits(facts, in_row - parts.along.index * parts.along.factor, rows.within);
    if (!std::ranges::all_of(std::array{row.low, row.high, own.low, own.high}, is_moderate) ||
        own.high < own.low) {
        return pattern;
    }
    pattern.offset = static_cast<std::int64_t>(own.low);
    pattern.width = static_cast<std::uint64_t>(own.high - own.low) + size;
    pattern.axes[cut].step = static_cast<std::int64_t>(parts.along.factor);
    pattern.axes[cut].grain = static_cast<std::uint64_t>(parts.grain);
    pattern.axes[cut].origin = static_cast<std::int64_t>(parts.origin);
    if (rows.span.is_point()) return pattern;
    pattern.rows = static_cast<std::uint64_t>(rows.span.high - rows.span.low + 1);
    pattern.pitch = static_cast<std::uint64_t>(rows.pitch);
    pattern.row_begin = static_cast<std::int64_t>(row.low);
    pattern.row_end = static_cast<std::int64_t>(row.high + size);
    return pattern;
}

Interval Places::elements_in(Interval run) const {
    if (run.end < phase + size) return {};
    return {divide_up(run.begin - std::min(run.begin, phase), stride),
            (run.end - size - phase) / stride + 1};
}

Places places_of(const Facts& facts, const Linear& address, std::uint64_t size,
                 std::optional<std::size_t> cut, Interval bytes) {
    Wide stride = 0;
    Wide constant = address.constant + bytes.begin;
    for (const auto& [atom, factor] : address.terms) {
        const Span range = facts.range(atom);
        if (range.is_point() && is_moderate(range.low) && is_moderate(factor)) {
            constant += factor * range.low;
        } else {
            stride = greatest_divisor(stride, factor);
        }
    }
    // With such a stride there is one place at most, so any of its divisors will do.
    if (stride == 0 || !is_moderate(stride)) stride = greatest_divisor(stride, size);

    Piece everywhere;
    everywhere.fill(Interval::all());
    return {cut ? covering_pattern(facts, address, size, *cut, bytes).region(everywhere)
                : reach(facts.bound(address), size, bytes),
            size, static_cast<std::uint64_t>(stride),
            static_cast<std::uint64_t>(constant - floor_divide(constant, stride) * stride)};
}

std::optional<Lattice> Lattice::of(const Facts& facts, const Linear& address, std::uint64_t size) {
    Lattice lattice{address.constant, size};
    for (Atom id = 0; id < 3; ++id) lattice.steps.push_back({address.factor(id), facts.range(id)});
    for (const auto& [atom, factor] : address.terms) {
        if (atom < 3) continue;
        if (facts.is_free(atom)) {
            lattice.steps.push_back({factor, facts.range(atom)});
        } else {
            return std::nullopt;
        }
    }
    const Span all = facts.rough_bound(address);
    if (!is_moderate(all.low) || !is_moderate(all.high) || !is_moderate(address.constant))
        return std::nullopt;

    // A guard on the whole index, as in `if (y * w + x < n)`, cuts the lattice short.
    for (const Linear& form : facts.unimplied()) {
        if (address.common_factor() != size || !is_moderate(form.constant) ||
            !std::ranges::all_of(form.terms, is_moderate, &Linear::Term::factor)) {
            return std::nullopt;
        }
        const int direction = direction_along(form, address);
        if (direction == 0) return std::nullopt;
        const Wide limit = address.constant - direction * form.constant * size;
        Span clip = lattice.clip.value_or(all);
        clip = direction > 0 ? Span{std::max(clip.low, limit), clip.high}
                             : Span{clip.low, std::min(clip.high, limit)};
        lattice.clip = clip;
    }
    return lattice;
}

std::optional<Span> Lattice::ends() const {
    Span span{start, start};
    auto sorted = steps;
    std::ranges::sort(sorted, {}, [](const Step& step) { return absolute(step.factor); });
    bool has_gaps = false;
    for (const auto& [factor, range] : sorted) {
        has_gaps =
            has_gaps || (!range.is_point() && absolute(factor) > span.high - span.low + size);
        span = {span.low + std::min(factor * range.low, factor * range.high),
                span.high + std::max(factor * range.low, factor * range.high)};
    }
    if (!clip) return span;
    return has_gaps || clip->high < clip->low ? std::nullopt : clip;
}

std::optional<Pattern> Lattice::exact_pattern(std::size_t cut, Interval bytes) const {
    const Step along = steps[cut];
    InlineVector<Step, 4> others;
    for (std::size_t s = 0; s < steps.size(); ++s) {
        if (s != cut) others.push_back(steps[s]);
    }
    std::ranges::sort(others, {}, [](const Step& step) { return absolute(step.factor); });

    Wide offset = start + bytes.begin;
    Wide width = size;
    Wide rows = 1;
    Wide pitch = 0;
    for (const auto& [factor, range] : others) {
        offset += std::min(factor * range.low, factor * range.high);
        const Wide count = range.high - range.low + 1;
        if (count == 1) continue;
        if (absolute(factor) <= width) {
            width += absolute(factor) * (count - 1);
            continue;
        }
        if (rows == 1) pitch = absolute(factor);
        if (absolute(factor) != pitch * rows) return std::nullopt;
        rows *= count;
    }
    const bool is_dense = absolute(along.factor) <= width || along.range.is_point();
    if (!is_dense || rows > Pattern::max_rows || !is_moderate(offset) ||
        !is_moderate(along.factor)) {
        return std::nullopt;
    }
    Pattern pattern{static_cast<std::int64_t>(offset), static_cast<std::uint64_t>(width)};
    pattern.axes[cut] = {.step = static_cast<std::int64_t>(along.factor),
                         .ids = ids_of(along.range)};
    pattern.bounds = clip ? reach(*clip, size, bytes) : bytes;
    pattern.rows = static_cast<std::uint64_t>(rows);
    pattern.pitch = static_cast<std::uint64_t>(pitch);
    return pattern;
}

std::vector<Lattice> join_neighbours(std::vector<Lattice> lattices) {
    std::ranges::sort(lattices, {}, &Lattice::start);
    std::vector<Lattice> joined;
    for (Lattice& lattice : lattices) {
        const auto before = std::ranges::find_if(joined, [&](const Lattice& other) {
            return !other.clip && !lattice.clip && other.steps == lattice.steps &&
                   lattice.start <= other.start + other.size;
        });
        if (before == joined.end()) {
            joined.push_back(std::move(lattice));
        } else {
            before->size = std::max(before->size, lattice.start + lattice.size - before->start);
        }
    }
    return joined;
}

}  // namespace yoke::detail
