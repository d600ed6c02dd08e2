// The expressions of random kernels.

#include <algorithm>

#include "infer/generator/kernel_generator.hpp"

namespace yoke::test::generator {

Type Generator::any_type() {
    return dice_.one_of({int_type, uint_type, long_type, ulong_type, short_type, uchar_type});
}

Type Generator::variable_type() {
    if (dice_.percent(2 * damage_)) return any_type();
    return usual_type_.name == ulong_type.name ? size_type : usual_type_;
}

Expression Generator::read(std::size_t number) const {
    return {variable, kernel_.variables[number].type, static_cast<std::int64_t>(number)};
}

Expression Generator::constant() {
    if (dice_.percent(70)) return small(-2, 9);
    if (dice_.percent(60)) return literal(dice_.one_of({15, 16, 31, 32, 100, 127, 255, 256}));
    return dice_.one_of({literal(65535), literal(1 << 24), literal(0x7fffffff),
                         literal(3, uint_type), literal(0x80000000, uint_type),
                         literal(0xfffffffe, uint_type), literal(-1, long_type),
                         literal(0x100000000, long_type), literal(2, ulong_type)});
}

Expression Generator::any_built_in() {
    const Operation which =
        kernel_.sees_groups && dice_.percent(60)
            ? dice_.one_of({local_id, local_id, group_id, group_id, local_size, num_groups})
            : dice_.one_of({global_id, global_id, global_size, global_offset});
    const auto last = static_cast<int>(dice_.percent(90) ? kernel_.dimensions - 1 : 2);
    return built_in(which, dice_.between(0, last));
}

Expression Generator::leaf() {
    if (dice_.percent(35)) return constant();
    if (dice_.percent(25)) return cast(variable_type(), any_built_in());
    return read(dice_.one_of(scope_.variables));
}

Expression Generator::divisor() {
    return dice_.percent(60) ? literal(dice_.one_of({2, 3, 4, 7, 8, 16, 64, -2}))
                             : read(dice_.one_of({width, count, few, wild}));
}

Expression Generator::any_expression(int levels) {
    return levels == 0 ? leaf() : mutated(any_expression(levels - 1), levels - 1);
}

/// One operation on `e`, whose other operands have so many levels.
Expression Generator::mutated(const Expression& e, int levels) {
    const auto other = [&] { return any_expression(dice_.percent(50) ? levels : 0); };
    switch (dice_.between(0, 15)) {
        case 0:
            return combine(dice_.one_of({divide, modulo}), {e, divisor()});
        case 1: {
            const Operation shift = dice_.one_of({shift_left, shift_right});
            return combine(shift, {e, dice_.percent(80) ? small(0, 4) : other()});
        }
        case 2: {
            const Operation bitwise = dice_.one_of({bit_and, bit_and, bit_or, bit_xor});
            return combine(bitwise, {e, other()});
        }
        case 3: {
            const Operation extreme =
                dice_.percent(70) ? dice_.one_of({min, max})
                                  : dice_.one_of({abs_diff, add_sat, sub_sat, hadd, rhadd, mul_hi});
            return combine(extreme, {e, other()});
        }
        case 4:
            return combine(clamp, {e, small(0, 2), dice_.percent(70) ? read(count) : other()});
        case 5:
            return combine(conditional, {condition(levels), e, other()});
        case 6:
            return combine(mad24, {e, other(), other()});
        case 7:
            return combine(dice_.one_of({negate, complement, absolute, popcount}), {e});
        case 8:
            return cast(any_type(), e);
        case 9:
            return combine(subtract, {other(), e});
        case 10:
            return dice_.percent(50) ? combine(lookup, {e}) : combine(add, {e, condition(0)});
        case 11:
            return there_and_back(e);
        case 12:
            return combine(dice_.percent(80) ? multiply : mul24, {e, other()});
        default: {
            const Operation step = dice_.one_of({add, add, subtract});
            return combine(step, {e, other()});
        }
    }
}

/// `e` again, unless something wraps or is rounded on the way.
Expression Generator::there_and_back(const Expression& e) {
    const Expression by = dice_.percent(50) ? constant() : read(wild);
    const auto [there, back] =
        dice_.one_of<std::pair<Operation, Operation>>({{add, subtract},
                                                       {subtract, add},
                                                       {multiply, divide},
                                                       {divide, multiply},
                                                       {shift_left, shift_right},
                                                       {bit_xor, bit_xor}});
    const Expression away = combine(there, {e, by});
    return combine(back, {dice_.percent(50) ? cast(any_type(), away) : away, by});
}

Expression Generator::damaged(Expression e) {
    while (dice_.percent(damage_)) e = mutated(e, 1);
    return e;
}

Expression Generator::idiom(Operation operation, std::vector<Expression> operands) {
    return damaged(combine(operation, std::move(operands)));
}

Expression Generator::row_major(const Expression& row, const Expression& pitch,
                                const Expression& column) {
    if (dice_.percent(10)) return idiom(mad24, {row, pitch, column});
    return idiom(add, {idiom(multiply, {row, pitch}), column});
}

Expression Generator::condition(int levels) {
    if (levels > 0 && dice_.percent(35)) {
        if (dice_.percent(25)) return combine(logical_not, {condition(levels - 1)});
        const Operation join = dice_.one_of({logical_and, logical_or});
        return combine(join, {condition(levels - 1), condition(levels - 1)});
    }
    const Operation compare =
        dice_.one_of({less, less, less_equal, greater, greater_equal, equal, not_equal});
    if (dice_.percent(35)) return combine(compare, {any_expression(levels), leaf()});
    // The latest variables are ids and counters, which real guards are about.
    const auto last = static_cast<int>(scope_.variables.size()) - 1;
    const Expression left = read(scope_.variables[dice_.between(std::max(0, last - 3), last)]);
    const Expression right = dice_.percent(50)
                                 ? small(0, 9)
                                 : idiom(subtract, {read(dice_.between(width, few)), small(0, 2)});
    return combine(compare, {left, right});
}

Expression Generator::index(std::size_t array) {
    const Expression slot =
        scope_.slot && dice_.percent(90) ? *scope_.slot : literal(dice_.between(0, slots_ - 1));
    const Expression& item = scope_.item;
    switch (layouts_[array]) {
        case Layout::reversed:
            return idiom(subtract, {idiom(subtract, {read(count), literal(1)}), item});
        case Layout::rotated: {
            const Expression moved = combine(add, {item, small(-1, 2)});
            return dice_.percent(25)
                       ? idiom(bit_and, {moved, literal(dice_.one_of({7, 15, 31, 63}))})
                       : idiom(modulo, {idiom(add, {moved, read(count)}), read(count)});
        }
        case Layout::runs:
            return row_major(item, literal(slots_), slot);
        case Layout::planes:
            return row_major(slot, read(count), item);
        case Layout::transposed:
            return row_major(ids_[0], read(height), ids_[1]);
        case Layout::padded:
            return row_major(idiom(divide, {item, read(width)}),
                             idiom(add, {read(width), read(few)}),
                             idiom(modulo, {item, read(width)}));
        case Layout::tiles:
        case Layout::diagonal: {
            // Runs of four items take tiles of two by two.
            const Expression tile = idiom(divide, {item, literal(4)});
            const Expression across = combine(divide, {read(count), literal(4)});
            const bool is_diagonal = layouts_[array] == Layout::diagonal;
            const Expression x = is_diagonal ? tile : idiom(modulo, {tile, literal(3)});
            const Expression y =
                is_diagonal ? idiom(subtract, {across, tile}) : idiom(divide, {tile, literal(3)});
            const Expression lane = idiom(modulo, {item, literal(4)});
            return row_major(row_major(y, literal(2), combine(divide, {lane, literal(2)})),
                             is_diagonal ? read(count) : literal(6),
                             row_major(x, literal(2), combine(modulo, {lane, literal(2)})));
        }
        case Layout::looked_up: {
            const Expression place = combine(lookup, {damaged(item)});
            return dice_.percent(70) ? damaged(place) : row_major(place, literal(slots_), slot);
        }
        case Layout::per_group:
            return row_major(
                row_major(built_in(group_id, 1), built_in(num_groups, 0), built_in(group_id, 0)),
                literal(slots_), slot);
        default:
            return damaged(item);
    }
}

}  // namespace yoke::test::generator
