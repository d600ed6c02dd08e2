// The evaluator's arithmetic.

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "infer/evaluator.hpp"

namespace yoke::detail {
namespace {

/// A remainder by less is near enough to a constant.
constexpr Wide min_period = 4;

Span product_of(Span a, Span b) {
    const auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
}

/// The exponent of the lowest power of two that is above the value, which is below 2^64.
unsigned bits_in(Wide value) {
    return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(value)));
}

}  // namespace

Linear Evaluator::any_of(Span range) {
    return range.low >= range.high ? Linear(range.low) : Linear::of(facts_.add(range));
}

Linear Evaluator::anything(unsigned bits) {
    return any_of(range_of(bits, true));
}

std::optional<Wide> Evaluator::constant(NodeId id, bool is_signed) {
    const Span span = facts_.bound(number(id, is_signed));
    return span.is_point() ? std::optional(span.low) : std::nullopt;
}

Linear Evaluator::value(NodeId id) {
    if (const Linear* known = values_.find(key(id, modular))) return *known;
    if (facts_.impossible()) return 0;
    Linear form = value_anew(id).wrapped(kernel_->nodes[id].bits);
    budget_->spend(steps_in_a_node + form.terms.size());
    return values_.insert(key(id, modular), std::move(form));
}

Linear Evaluator::value_anew(NodeId id) {
    const Node& node = kernel_->nodes[id];
    if (node.bits == 1) {
        const Truth truth = decide(id, std::nullopt);
        return truth ? Linear(*truth ? 1 : 0) : any_of({0, 1});
    }
    switch (node.op) {
        case Op::constant:
            return node.value;
        case Op::unknown:
            return unknown(id);
        case Op::below: {
            const Linear limit = number(node.operands[0], false);
            Linear some = any_of({0, range_of(node.bits, false).high});
            if (choices_ != nullptr) facts_.require(limit - some - 1);
            return some;
        }
        case Op::parameter:
            return parameter(node);
        case Op::add:
        case Op::sub:
        case Op::mul:
        case Op::mul24_signed:
        case Op::mul24_unsigned:
            return arithmetic(node);
        case Op::div_signed:
        case Op::div_unsigned:
            return divide(node, node.op == Op::div_signed, false);
        case Op::rem_signed:
        case Op::rem_unsigned:
            return divide(node, node.op == Op::rem_signed, true);
        case Op::shift_left:
        case Op::shift_right_signed:
        case Op::shift_right_unsigned:
            return shift(node);
        case Op::bit_and:
        case Op::bit_or:
        case Op::bit_xor:
            return bitwise(node);
        case Op::truncate:
            return value(node.operands[0]);
        case Op::extend_signed:
        case Op::extend_unsigned:
            return number(node.operands[0], node.op == Op::extend_signed);
        case Op::select:
            return select(node);
        case Op::recurrence:
            return recurrence(node);
        default:
            return built_in(node);
    }
}

Linear Evaluator::built_in(const Node& node) {
    const auto d = static_cast<std::size_t>(node.value);
    const auto from_start = [&] {
        return Linear::of(static_cast<Atom>(d)) - Wide{grid_->offset[d]};
    };
    switch (node.op) {
        case Op::global_id:
            return Linear::of(static_cast<Atom>(d));
        case Op::group_id:
            return facts_.quotient(from_start(), grid_->group[d]);
        case Op::local_id:
            return from_start() - facts_.quotient(from_start(), grid_->group[d]) * grid_->group[d];
        case Op::global_size:
            return Wide{grid_->size[d]};
        case Op::local_size:
            return Wide{grid_->group[d]};
        case Op::num_groups:
            return Wide{grid_->groups(d)};
        case Op::global_offset:
            return Wide{grid_->offset[d]};
        case Op::work_dim:
            return Wide{grid_->dimensions};
        default:
            return anything(node.bits);
    }
}

Linear Evaluator::parameter(const Node& node) {
    const std::vector<std::byte>& bytes =
        argument_values_[static_cast<std::size_t>(node.value)].value;
    const std::size_t size = divide_up(node.bits, 8);
    if (node.offset + size > bytes.size()) return anything(node.bits);
    std::int64_t number = 0;
    std::memcpy(&number, bytes.data() + node.offset, size);
    return number;
}

Linear Evaluator::multiply(const Linear& a, const Linear& b, unsigned bits) {
    if (b.terms.empty()) return a.wrapped(bits) * b.wrapped(bits).constant;
    const Span x = facts_.bound(a);
    const Span y = facts_.bound(b);
    const Span usable = range_of(64, true);
    if (x.is_point() && x.within(usable)) return b.wrapped(bits) * x.low;
    if (y.is_point() && y.within(usable)) return a.wrapped(bits) * y.low;
    if (!x.within(usable) || !y.within(usable)) return anything(bits);
    return product_of(x, y).within(range_of(bits, true)) ? any_of(product_of(x, y))
                                                         : anything(bits);
}

Linear Evaluator::arithmetic(const Node& node) {
    const bool is_mul24 = node.op == Op::mul24_signed || node.op == Op::mul24_unsigned;
    const bool is_signed = node.op != Op::mul24_unsigned;
    const bool by_number = is_mul24 || node.no_signed_wrap;
    const Linear a = by_number ? number(node.operands[0], is_signed) : value(node.operands[0]);
    const Linear b = by_number ? number(node.operands[1], is_signed) : value(node.operands[1]);

    // After an overflow that is undefined, a compiler may go on with the value wrapped or not.
    const Span type = range_of(node.bits, true);
    if (node.op == Op::add || node.op == Op::sub) {
        Linear sum = node.op == Op::add ? a + b : a - b;
        const bool fits =
            !by_number || facts_.rough_bound(sum).within(type) || facts_.bound(sum).within(type);
        return fits ? sum : anything(node.bits);
    }
    if (by_number) {
        const Span operand = is_mul24 ? range_of(24, is_signed) : type;
        const Span x = facts_.bound(a);
        const Span y = facts_.bound(b);
        if (!x.within(operand) || !y.within(operand)) return anything(node.bits);
        if (node.no_signed_wrap && !product_of(x, y).within(type)) return anything(node.bits);
    }
    return multiply(a, b, node.bits);
}

/// The facts can lose sight of a remainder's range once its factors have wrapped.
Linear Evaluator::remainder_within(Linear form, Span range) {
    return facts_.bound(form).within(range) ? std::move(form) : any_of(range);
}

/// The quotient that a remainder leaves out. Where an index wraps round an edge, as in (i + 1) % n,
/// each side of the edge is a case, in which the remainder follows the index.
Linear Evaluator::wraps_in(const Linear& form, Wide divisor) {
    const Span span = facts_.bound(form);
    if (choices_ == nullptr || divisor < min_period || !span.within(range_of(64, true)) ||
        span.high - span.low >= divisor + divisor / 2)
        return facts_.quotient(form, divisor);
    Wide wraps = floor_divide(span.low, divisor);
    for (; (wraps + 1) * divisor <= span.high; ++wraps) {
        knows_more_than_bounds_ = true;
        const Truth is_past = is_not_negative(form - (wraps + 1) * divisor, std::nullopt);
        if (!is_past) return facts_.quotient(form, divisor);
        if (!*is_past) break;
    }
    return wraps;
}

Linear Evaluator::divide(const Node& node, bool is_signed, bool remainder) {
    const Linear a = number(node.operands[0], is_signed);
    const Span by = facts_.bound(number(node.operands[1], is_signed));
    if (by.low <= 0 || !by.within(range_of(64, false))) return anything(node.bits);

    // Signed division rounds towards zero.
    const Truth positive = is_signed ? is_not_negative(a, std::nullopt) : true;
    if (by.is_point() && positive) {
        const Wide sign = *positive ? 1 : -1;
        Linear quotient =
            (remainder ? wraps_in(a * sign, by.low) : facts_.quotient(a * sign, by.low)) * sign;
        if (!remainder) return quotient;
        return remainder_within(a - multiply(quotient.wrapped(node.bits), by.low, node.bits),
                                *positive ? Span{0, by.low - 1} : Span{1 - by.low, 0});
    }
    const Span span = facts_.bound(a);
    if (!span.within(range_of(node.bits, is_signed))) return anything(node.bits);
    const Span around{std::min<Wide>(span.low, 0), std::max<Wide>(span.high, 0)};
    if (remainder)
        return any_of({std::max(around.low, 1 - by.high), std::min(around.high, by.high - 1)});
    return any_of({around.low / by.low, around.high / by.low});
}

Linear Evaluator::shift(const Node& node) {
    const auto by = constant(node.operands[1], false);
    if (!by || *by < 0 || *by >= node.bits) return anything(node.bits);
    const Wide factor = power_of_two(static_cast<unsigned>(*by));
    if (node.op == Op::shift_left) return multiply(value(node.operands[0]), factor, node.bits);
    return facts_.quotient(number(node.operands[0], node.op == Op::shift_right_signed), factor);
}

Linear Evaluator::bitwise(const Node& node) {
    NodeId id = node.operands[0];
    NodeId other = node.operands[1];
    if (facts_.bound(value(id)).is_point()) std::swap(id, other);

    // Each form is only right modulo 2^bits, but so are its low bits, and the multiple above them.
    const Linear form = value(id);
    const auto above = [&](const Linear& whole, Wide unit) {
        return multiply(facts_.quotient(whole, unit).wrapped(node.bits), unit, node.bits);
    };
    const Wide all = range_of(node.bits, false).high;
    if (facts_.bound(value(other)).is_point()) {
        const Wide mask = facts_.bound(value(other)).low & all;
        if (const Span span = facts_.bound(form); span.is_point()) {
            if (node.op == Op::bit_and) return span.low & mask;
            return node.op == Op::bit_or ? span.low | mask : span.low ^ mask;
        }
        const auto is_low_bits = [](Wide bits) { return (bits & (bits + 1)) == 0; };
        if (node.op == Op::bit_xor && mask == all) return Linear(-1) - form;
        if (node.op == Op::bit_and && is_low_bits(mask)) {
            const Linear wraps = wraps_in(form, mask + 1).wrapped(node.bits);
            return remainder_within(form - multiply(wraps, mask + 1, node.bits), {0, mask});
        }
        if (node.op == Op::bit_and && is_low_bits(all - mask)) return above(form, all - mask + 1);
    }

    // Otherwise only the bits that the smaller operand can have are unknown.
    const auto most = [&](NodeId of) {
        return std::clamp<Wide>(facts_.bound(number(of, false)).high, 0, all);
    };
    const Wide own_most = most(id);
    const Wide other_most = most(other);
    const Wide min_most = std::min(own_most, other_most);
    if (node.op == Op::bit_and) return any_of({0, min_most});
    const Linear large = value(own_most < other_most ? other : id);
    const Wide unit = power_of_two(bits_in(min_most));
    if (large.constant % unit == 0 && large.common_factor() % unit == 0) return form + value(other);
    const Linear kept = above(large, unit);
    return kept + any_of({0, unit - 1});
}

Linear Evaluator::select(const Node& node) {
    if (const Truth which = decide(node.operands[0], std::nullopt)) {
        return value(node.operands[*which ? 1 : 2]);
    }
    // One arm, give or take its distance from the other; or just their hull, if that is narrower.
    Linear first = value(node.operands[1]);
    const Linear second = value(node.operands[2]);
    const Span a = facts_.bound(first);
    const Span b = facts_.bound(second);
    const Span gap = facts_.bound(second - first);
    const Span hull{std::min(a.low, b.low), std::max(a.high, b.high)};
    const Span slack{std::min<Wide>(gap.low, 0), std::max<Wide>(gap.high, 0)};
    const Span usable = range_of(66, true);
    if (!hull.within(usable) || !slack.within(usable)) return anything(node.bits);
    return 2 * (slack.high - slack.low) < hull.high - hull.low ? first + any_of(slack)
                                                               : any_of(hull);
}

Linear Evaluator::recurrence(const Node& node) {
    const Linear iteration = counter(static_cast<std::size_t>(node.value)).iteration;
    const auto step = constant(node.operands[1], true);
    if (!step || !Span{*step, *step}.within(range_of(64, true))) return anything(node.bits);
    // With no choices, values that never ran are worked out too, so nothing may be assumed of them.
    if (!node.no_signed_wrap || choices_ == nullptr)
        return value(node.operands[0]) + iteration * *step;

    Linear form = number(node.operands[0], true) + iteration * *step;
    const Span type = range_of(node.bits, true);
    if (!facts_.rough_bound(form).within(type)) {
        facts_.require(*step > 0 ? Linear(type.high) - form : form - type.low);
    }
    return form;
}

}  // namespace yoke::detail
