// The statements of random kernels.

#include <algorithm>

#include "infer/generator/kernel_generator.hpp"

namespace yoke::test::generator {

RandomKernel Generator::generate() {
    declare_parameters();
    Block body;
    declare_ids(body);
    if (dice_.percent(40)) add_range_guard(body);
    const bool has_idiom = dice_.percent(45);
    if (has_idiom) add_idiom(body);
    if (!has_idiom || dice_.percent(25)) add_statements(body, 0);
    if (dice_.percent(2)) add_chain(body, deepest - 1);
    body.push_back(access(Kind::store, output));
    kernel_.body = std::move(body);
    return std::move(kernel_);
}

std::size_t Generator::new_variable(std::string name, Type type) {
    kernel_.variables.push_back({std::move(name), type});
    scope_.variables.push_back(kernel_.variables.size() - 1);
    return scope_.variables.back();
}

Expression Generator::declare(Block& block, const std::string& stem, const Expression& value) {
    const std::size_t number =
        new_variable(stem + std::to_string(kernel_.variables.size()), variable_type());
    block.push_back({Kind::declare, value, number});
    return read(number);
}

void Generator::declare_parameters() {
    for (const char* name : {"table", "in", "out", "spare"}) {
        const std::size_t number = kernel_.arrays.size();
        const Type type = dice_.one_of({int_type, int_type, uchar_type, short_type, long_type});
        kernel_.arrays.push_back({name, number == table ? int_type : type, number < output});
        layouts_[number] = any_layout();
        lanes_[number] = dice_.percent(10) ? dice_.one_of({2, 3, 4}) : 1;
    }
    for (const char* name : {"w", "h", "d", "n", "few"}) {
        new_variable(name, dice_.percent(80) ? usual_type_ : dice_.one_of({int_type, uint_type}));
    }
    new_variable("wild", any_type());
    kernel_.scalars = scalar_count;
}

Layout Generator::any_layout() {
    if (kernel_.sees_groups && dice_.percent(15)) return Layout::per_group;
    if (kernel_.dimensions == 2 && dice_.percent(20)) return Layout::transposed;
    if (dice_.percent(25))
        return dice_.one_of({Layout::tiles, Layout::diagonal, Layout::rotated, Layout::looked_up,
                             Layout::looked_up});
    return dice_.one_of({Layout::own, Layout::own, Layout::own, Layout::runs, Layout::runs,
                         Layout::planes, Layout::planes, Layout::reversed, Layout::padded});
}

Expression Generator::id(std::size_t d) {
    if (kernel_.sees_groups && dice_.percent(50)) {
        return row_major(built_in(group_id, d), built_in(local_size, d), built_in(local_id, d));
    }
    if (dice_.percent(20))
        return idiom(subtract, {built_in(global_id, d), built_in(global_offset, d)});
    return damaged(built_in(global_id, d));
}

void Generator::declare_ids(Block& block) {
    for (std::size_t d = 0; d < kernel_.dimensions; ++d) {
        ids_[d] = declare(block, std::string(1, "xyz"[d]), id(d));
    }
    scope_.item = ids_[kernel_.dimensions - 1];
    for (std::size_t d = kernel_.dimensions - 1; d-- > 0;) {
        scope_.item = declare(block, "i", row_major(scope_.item, read(width + d), ids_[d]));
    }
}

void Generator::add_range_guard(Block& block) {
    Expression outside = combine(greater_equal, {ids_[0], damaged(read(width))});
    for (std::size_t d = 1; d < kernel_.dimensions; ++d) {
        outside = combine(logical_or, {outside, idiom(greater_equal, {ids_[d], read(width + d)})});
    }
    block.push_back({.kind = Kind::branch, .expression = outside, .body = {{Kind::leave_kernel}}});
}

Statement Generator::access(Kind kind, std::size_t array) {
    Expression at = index(array);
    if (dice_.percent(array == input ? 50 : 2 + damage_)) {
        const Expression reach = dice_.percent(70) ? small() : read(width);
        at = idiom(dice_.one_of({add, add, subtract}), {at, reach});
        if (dice_.percent(50)) at = combine(max, {cast(int_type, at), literal(0)});
    }
    if (dice_.percent(damage_)) at = any_expression(3);
    return {kind, at, array, kind == Kind::update ? 1 : lanes_[array]};
}

Statement Generator::any_access() {
    if (dice_.percent(35)) {
        const bool casts_const_away = lanes_[input] == 1 && dice_.percent(5);
        return access(casts_const_away ? Kind::store : Kind::load, input);
    }
    const std::size_t array = dice_.one_of({output, spare, spare});
    if (kernel_.arrays[array].type.name == int_type.name && dice_.percent(30)) {
        Statement atomic = access(Kind::update, array);
        const auto kind = static_cast<int>(dice_.between(0, static_cast<int>(Reduction::bit_xor)));
        atomic.reduction = static_cast<Reduction>(kind);
        // Each kind mostly keeps to a field, or to a part, of its own.
        const Expression bin = combine(bit_and, {combine(lookup, {scope_.item}), literal(3)});
        if (dice_.percent(75)) {
            atomic.expression = dice_.percent(50) ? row_major(bin, literal(6), literal(kind))
                                                  : row_major(literal(kind), small(3, 4), bin);
        }
        return atomic;
    }
    return access(dice_.one_of({Kind::store, Kind::store, Kind::update, Kind::load}), array);
}

Block Generator::nested(int level) {
    const Scope outer = scope_;
    Block block;
    add_statements(block, level + 1);
    scope_ = outer;
    return block;
}

Statement Generator::branch(int level) {
    Statement s{Kind::branch, condition(2)};
    s.body = nested(level);
    if (dice_.percent(35)) s.other = nested(level);
    return s;
}

/// Each condition uses the one before twice, which doubles the work of a naive evaluation.
void Generator::add_chain(Block& block, int level) {
    Expression passes = declare(block, "ok", condition(0));
    const Expression datum = declare(block, "v", combine(lookup, {scope_.item}));
    for (std::int64_t left = dice_.between(2, 40); left > 0; --left) {
        const auto side = [&](Operation compare) {
            const Expression tested = dice_.percent(80) ? datum : scope_.item;
            return combine(logical_and, {passes, combine(compare, {tested, small(0, 60)})});
        };
        const Expression below = side(less);
        block.push_back({Kind::assign, combine(logical_or, {below, side(greater)}),
                         static_cast<std::size_t>(passes.value)});
    }
    block.push_back({.kind = Kind::branch, .expression = passes, .body = nested(level)});
}

/// Only data decides whether it happens.
Statement Generator::flagged_access() {
    const Expression flag = combine(bit_and, {combine(lookup, {scope_.item}), literal(1)});
    return {.kind = Kind::branch, .expression = flag, .body = {any_access()}};
}

Statement Generator::jump() {
    Kind kind = scope_.loop && dice_.percent(75) ? Kind::leave_loop : Kind::leave_kernel;
    // In any other loop, `continue` would skip the step.
    if (scope_.loop == Kind::for_loop && dice_.percent(35)) kind = Kind::next_iteration;
    return {.kind = Kind::branch, .expression = condition(1), .body = {{kind}}};
}

Statement Generator::assignment() {
    const std::size_t number =
        dice_.percent(70) ? scope_.variables.back() : dice_.one_of(scope_.variables);
    const Expression old = read(number);
    return {Kind::assign, dice_.percent(50) ? combine(add, {old, small()}) : mutated(old, 1),
            number};
}

Generator::Count Generator::over_slots() {
    const Expression bound = dice_.percent(75)   ? literal(slots_)
                             : dice_.percent(70) ? read(few)
                                                 : any_expression(1);
    const Expression last = combine(subtract, {bound, literal(1)});
    return dice_.one_of<Count>({
        {literal(0), less, bound, add, literal(1)},
        {literal(0), less, bound, add, literal(1)},
        {literal(0), not_equal, bound, add, literal(1)},
        {literal(0), less_equal, last, add, small(1, 3)},
        {small(-2, 2), less, bound, add, small(1, 3)},
        {last, greater_equal, literal(0), subtract, literal(1)},
        {last, greater, literal(0), subtract, small(1, 2)},
        {literal(1), less, bound, multiply, literal(2)},
        {last, greater, literal(0), shift_right, literal(1)},
    });
}

Generator::Count Generator::over_tasks() {
    Expression items = built_in(global_size, 0);
    for (std::size_t d = 1; d < kernel_.dimensions; ++d) {
        items = combine(multiply, {items, built_in(global_size, d)});
    }
    return {scope_.item, less, combine(multiply, {read(count), small(1, 3)}), add, items};
}

void Generator::add_loop(Block& block, int level) {
    const bool strides = !scope_.loop && dice_.percent(25);
    const Count how = strides ? over_tasks() : over_slots();
    const Expression counter = declare(block, "j", damaged(how.first));
    Statement loop{dice_.one_of({Kind::for_loop, Kind::for_loop, Kind::while_loop, Kind::do_loop})};
    loop.expression = combine(how.compare, {counter, damaged(how.bound)});
    if (dice_.percent(10)) loop.expression = combine(logical_and, {loop.expression, condition(0)});
    const Statement step{Kind::assign, idiom(how.advance, {counter, how.step}),
                         static_cast<std::size_t>(counter.value)};

    const Scope outer = scope_;
    scope_.loop = loop.kind;
    if (strides) {
        scope_.item = counter;
    } else {
        scope_.slot = counter;
    }
    loop.body = nested(level);
    (loop.kind == Kind::for_loop ? loop.other : loop.body).push_back(step);
    scope_ = outer;
    // What follows may use the counter's last value.
    if (!strides && dice_.percent(10)) scope_.slot = counter;
    block.push_back(std::move(loop));
}

void Generator::add_statements(Block& block, int level) {
    for (std::int64_t left = dice_.between(1, 3); left > 0; --left) {
        const std::int64_t choice = dice_.between(0, 99) + 15 * level;
        if (level < deepest && choice < 30) {
            add_loop(block, level);
        } else if (level < deepest && choice < 50) {
            block.push_back(branch(level));
        } else if (level < deepest && dice_.percent(5)) {
            add_idiom(block);
        } else if (dice_.percent(15)) {
            block.push_back(jump());
        } else if (dice_.percent(5 + damage_)) {
            block.push_back(assignment());
        } else if (dice_.percent(5 + damage_)) {
            declare(block, "t", any_expression(2));
        } else {
            block.push_back(dice_.percent(10) ? flagged_access() : any_access());
        }
    }
}

}  // namespace yoke::test::generator
