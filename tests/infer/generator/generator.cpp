#include "infer/generator/generator.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace yoke::test {
namespace {

using enum Operation;
using Kind = Statement::Kind;

/// Every kernel's scalar parameters. The first three are about the range's sizes.
enum ScalarParameter : std::uint8_t { width, height, depth, count, few, wild, scalar_count };
enum ArrayParameter : std::uint8_t { table, input, output, spare, array_count };

/// Where an array keeps an item's elements.
enum class Layout : std::uint8_t { own, reversed, runs, planes, transposed, padded, per_group };

constexpr int deepest = 3;

class Generator {
public:
    Generator(std::string name, Dice& dice) : dice_(dice), damage_(dice.one_of({0, 3, 3, 8, 20})) {
        kernel_.name = std::move(name);
        kernel_.dimensions = dice_.one_of({1, 1, 1, 2, 2, 3});
        kernel_.sees_groups = dice_.percent(50);
        usual_type_ = dice_.one_of({int_type, int_type, uint_type, long_type, ulong_type});
        slots_ = dice_.between(1, 4);
    }

    RandomKernel generate() {
        declare_parameters();
        Block body;
        declare_ids(body);
        if (dice_.percent(40)) add_range_guard(body);
        add_statements(body, 0);
        if (dice_.percent(2)) add_chain(body, deepest - 1);
        body.push_back(access(Kind::store, output));
        kernel_.body = std::move(body);
        return std::move(kernel_);
    }

private:
    /// What the code at some point can use.
    struct Scope {
        std::vector<std::size_t> variables;
        Expression item;                 ///< The number of the item, or of its task in a loop.
        std::optional<Expression> slot;  ///< A counter over the item's elements.
        std::optional<Kind> loop;        ///< The innermost.
    };

    // Expressions.

    Type any_type() {
        return dice_.one_of({int_type, uint_type, long_type, ulong_type, short_type, uchar_type});
    }
    Type variable_type() {
        if (dice_.percent(2 * damage_)) return any_type();
        return usual_type_.name == ulong_type.name ? size_type : usual_type_;
    }

    Expression read(std::size_t number) const {
        return {variable, kernel_.variables[number].type, static_cast<std::int64_t>(number)};
    }
    Expression small(int low = 1, int high = 4) { return literal(dice_.between(low, high)); }

    Expression constant() {
        if (dice_.percent(70)) return small(-2, 9);
        if (dice_.percent(60)) return literal(dice_.one_of({15, 16, 31, 32, 100, 127, 255, 256}));
        return dice_.one_of({literal(65535), literal(1 << 24), literal(0x7fffffff),
                             literal(3, uint_type), literal(0x80000000, uint_type),
                             literal(0xfffffffe, uint_type), literal(-1, long_type),
                             literal(0x100000000, long_type), literal(2, ulong_type)});
    }

    Expression any_built_in() {
        const Operation which =
            kernel_.sees_groups && dice_.percent(60)
                ? dice_.one_of({local_id, local_id, group_id, group_id, local_size, num_groups})
                : dice_.one_of({global_id, global_id, global_size, global_offset});
        const auto last = static_cast<int>(dice_.percent(90) ? kernel_.dimensions - 1 : 2);
        return built_in(which, dice_.between(0, last));
    }

    Expression leaf() {
        if (dice_.percent(35)) return constant();
        if (dice_.percent(25)) return cast(variable_type(), any_built_in());
        return read(dice_.one_of(scope_.variables));
    }

    Expression divisor() {
        return dice_.percent(60) ? literal(dice_.one_of({2, 3, 4, 7, 8, 16, 64, -2}))
                                 : read(dice_.one_of({width, count, few, wild}));
    }

    Expression any_expression(int levels) {
        return levels == 0 ? leaf() : mutated(any_expression(levels - 1), levels - 1);
    }

    /// One operation on `e`, whose other operands have so many levels.
    Expression mutated(const Expression& e, int levels) {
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
                const Operation extreme = dice_.one_of({min, max});
                return combine(extreme, {e, other()});
            }
            case 4:
                return combine(clamp, {e, small(0, 2), dice_.percent(70) ? read(count) : other()});
            case 5:
                return combine(conditional, {condition(levels), e, other()});
            case 6:
                return combine(mad24, {e, other(), other()});
            case 7:
                return combine(dice_.one_of({negate, complement, absolute}), {e});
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
    Expression there_and_back(const Expression& e) {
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

    Expression damaged(Expression e) {
        while (dice_.percent(damage_)) e = mutated(e, 1);
        return e;
    }
    Expression idiom(Operation operation, std::vector<Expression> operands) {
        return damaged(combine(operation, std::move(operands)));
    }
    Expression row_major(const Expression& row, const Expression& pitch, const Expression& column) {
        if (dice_.percent(10)) return idiom(mad24, {row, pitch, column});
        return idiom(add, {idiom(multiply, {row, pitch}), column});
    }

    Expression condition(int levels) {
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
        const Expression right =
            dice_.percent(50) ? small(0, 9)
                              : idiom(subtract, {read(dice_.between(width, few)), small(0, 2)});
        return combine(compare, {left, right});
    }

    Expression index(std::size_t array) {
        const Expression slot =
            scope_.slot && dice_.percent(90) ? *scope_.slot : literal(dice_.between(0, slots_ - 1));
        const Expression& item = scope_.item;
        switch (layouts_[array]) {
            case Layout::reversed:
                return idiom(subtract, {idiom(subtract, {read(count), literal(1)}), item});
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
            case Layout::per_group:
                return row_major(row_major(built_in(group_id, 1), built_in(num_groups, 0),
                                           built_in(group_id, 0)),
                                 literal(slots_), slot);
            default:
                return damaged(item);
        }
    }

    // Statements.

    std::size_t new_variable(std::string name, Type type) {
        kernel_.variables.push_back({std::move(name), type});
        scope_.variables.push_back(kernel_.variables.size() - 1);
        return scope_.variables.back();
    }

    Expression declare(Block& block, const std::string& stem, const Expression& value) {
        const std::size_t number =
            new_variable(stem + std::to_string(kernel_.variables.size()), variable_type());
        block.push_back({Kind::declare, value, number});
        return read(number);
    }

    void declare_parameters() {
        for (const char* name : {"table", "in", "out", "spare"}) {
            const std::size_t number = kernel_.arrays.size();
            const Type type = dice_.one_of({int_type, int_type, uchar_type, short_type, long_type});
            kernel_.arrays.push_back({name, number == table ? int_type : type, number < output});
            layouts_[number] = any_layout();
            lanes_[number] = dice_.percent(10) ? dice_.one_of({2, 3, 4}) : 1;
        }
        for (const char* name : {"w", "h", "d", "n", "few"}) {
            new_variable(name,
                         dice_.percent(80) ? usual_type_ : dice_.one_of({int_type, uint_type}));
        }
        new_variable("wild", any_type());
        kernel_.scalars = scalar_count;
    }

    Layout any_layout() {
        if (kernel_.sees_groups && dice_.percent(15)) return Layout::per_group;
        if (kernel_.dimensions == 2 && dice_.percent(20)) return Layout::transposed;
        return dice_.one_of({Layout::own, Layout::own, Layout::own, Layout::runs, Layout::runs,
                             Layout::planes, Layout::planes, Layout::reversed, Layout::padded});
    }

    Expression id(std::size_t d) {
        if (kernel_.sees_groups && dice_.percent(50)) {
            return row_major(built_in(group_id, d), built_in(local_size, d), built_in(local_id, d));
        }
        if (dice_.percent(20))
            return idiom(subtract, {built_in(global_id, d), built_in(global_offset, d)});
        return damaged(built_in(global_id, d));
    }

    void declare_ids(Block& block) {
        for (std::size_t d = 0; d < kernel_.dimensions; ++d) {
            ids_[d] = declare(block, std::string(1, "xyz"[d]), id(d));
        }
        scope_.item = ids_[kernel_.dimensions - 1];
        for (std::size_t d = kernel_.dimensions - 1; d-- > 0;) {
            scope_.item = declare(block, "i", row_major(scope_.item, read(width + d), ids_[d]));
        }
    }

    void add_range_guard(Block& block) {
        Expression outside = combine(greater_equal, {ids_[0], damaged(read(width))});
        for (std::size_t d = 1; d < kernel_.dimensions; ++d) {
            outside =
                combine(logical_or, {outside, idiom(greater_equal, {ids_[d], read(width + d)})});
        }
        block.push_back(
            {.kind = Kind::branch, .expression = outside, .body = {{Kind::leave_kernel}}});
    }

    Statement access(Kind kind, std::size_t array) {
        Expression at = index(array);
        if (dice_.percent(array == input ? 50 : 2 + damage_)) {
            const Expression reach = dice_.percent(70) ? small() : read(width);
            at = idiom(dice_.one_of({add, add, subtract}), {at, reach});
            if (dice_.percent(50)) at = combine(max, {cast(int_type, at), literal(0)});
        }
        if (dice_.percent(damage_)) at = any_expression(3);
        return {kind, at, array, kind == Kind::update ? 1 : lanes_[array]};
    }

    Statement any_access() {
        if (dice_.percent(35)) {
            const bool casts_const_away = lanes_[input] == 1 && dice_.percent(5);
            return access(casts_const_away ? Kind::store : Kind::load, input);
        }
        const Kind kind = dice_.one_of({Kind::store, Kind::store, Kind::update, Kind::load});
        return access(kind, dice_.one_of({output, spare, spare}));
    }

    Block nested(int level) {
        const Scope outer = scope_;
        Block block;
        add_statements(block, level + 1);
        scope_ = outer;
        return block;
    }

    Statement branch(int level) {
        Statement s{Kind::branch, condition(2)};
        s.body = nested(level);
        if (dice_.percent(35)) s.other = nested(level);
        return s;
    }

    /// Each condition uses the one before twice, which doubles the work of a naive evaluation.
    void add_chain(Block& block, int level) {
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
    Statement flagged_access() {
        const Expression flag = combine(bit_and, {combine(lookup, {scope_.item}), literal(1)});
        return {.kind = Kind::branch, .expression = flag, .body = {any_access()}};
    }

    Statement jump() {
        Kind kind = scope_.loop && dice_.percent(75) ? Kind::leave_loop : Kind::leave_kernel;
        // In any other loop, `continue` would skip the step.
        if (scope_.loop == Kind::for_loop && dice_.percent(35)) kind = Kind::next_iteration;
        return {.kind = Kind::branch, .expression = condition(1), .body = {{kind}}};
    }

    Statement assignment() {
        const std::size_t number =
            dice_.percent(70) ? scope_.variables.back() : dice_.one_of(scope_.variables);
        const Expression old = read(number);
        return {Kind::assign, dice_.percent(50) ? combine(add, {old, small()}) : mutated(old, 1),
                number};
    }

    /// A counter runs from `first` while it compares so with `bound`, by `advance` with `step`.
    struct Count {
        Expression first;
        Operation compare;
        Expression bound;
        Operation advance;
        Expression step;
    };

    Count over_slots() {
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

    Count over_tasks() {
        Expression items = built_in(global_size, 0);
        for (std::size_t d = 1; d < kernel_.dimensions; ++d) {
            items = combine(multiply, {items, built_in(global_size, d)});
        }
        return {scope_.item, less, combine(multiply, {read(count), small(1, 3)}), add, items};
    }

    void add_loop(Block& block, int level) {
        const bool strides = !scope_.loop && dice_.percent(25);
        const Count how = strides ? over_tasks() : over_slots();
        const Expression counter = declare(block, "j", damaged(how.first));
        Statement loop{
            dice_.one_of({Kind::for_loop, Kind::for_loop, Kind::while_loop, Kind::do_loop})};
        loop.expression = combine(how.compare, {counter, damaged(how.bound)});
        if (dice_.percent(10))
            loop.expression = combine(logical_and, {loop.expression, condition(0)});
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

    void add_statements(Block& block, int level) {
        for (std::int64_t left = dice_.between(1, 3); left > 0; --left) {
            const std::int64_t choice = dice_.between(0, 99) + 15 * level;
            if (level < deepest && choice < 30) {
                add_loop(block, level);
            } else if (level < deepest && choice < 50) {
                block.push_back(branch(level));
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

    Dice& dice_;
    int damage_;  ///< The chance, in percent, that a part of an idiom is changed.
    Type usual_type_;
    std::int64_t slots_ = 1;  ///< Elements for each item, in the layouts that have several.
    std::array<Layout, array_count> layouts_{};
    std::array<int, array_count> lanes_{};
    std::array<Expression, 3> ids_{};
    Scope scope_;
    RandomKernel kernel_;
};

detail::Grid random_grid(const RandomKernel& kernel, Dice& dice) {
    detail::Grid grid{.dimensions = kernel.dimensions};
    const bool has_offset = dice.percent(25);
    for (std::size_t d = 0; d < grid.dimensions; ++d) {
        const bool is_line = grid.dimensions == 1;
        grid.group[d] =
            is_line ? dice.one_of({1, 2, 3, 4, 8, 16, 32, 64}) : dice.one_of({1, 2, 2, 3, 4});
        grid.size[d] = grid.group[d] * dice.between(1, grid.dimensions == 3 ? 3 : 6);
        if (!kernel.sees_groups && dice.percent(30)) grid.size[d] += dice.between(0, 3);
        if (!has_offset) continue;
        grid.offset[d] = dice.percent(85)
                             ? dice.between(0, 9)
                             : dice.one_of<std::int64_t>({250, 32760, 0x7ffffff8, 0xfffffff8});
    }
    return grid;
}

}  // namespace

RandomKernel random_kernel(std::string name, Dice& dice) {
    return Generator(std::move(name), dice).generate();
}

RandomLaunch random_launch(const RandomKernel& kernel, Dice& dice) {
    RandomLaunch launch{random_grid(kernel, dice), std::vector<Integer>(scalar_count)};
    const auto about = [&](Integer size) {
        return dice.percent(70) ? size : std::max<Integer>(1, size + dice.between(-3, 3));
    };
    Integer items = 1;
    for (std::size_t d = 0; d < 3; ++d) {
        const std::uint64_t skipped = launch.grid.offset[d] < 1000 ? launch.grid.offset[d] : 0;
        launch.scalars[width + d] =
            d < kernel.dimensions ? about(skipped + launch.grid.size[d]) : 1;
        items *= launch.scalars[width + d];
    }
    launch.scalars[count] = about(items);
    launch.scalars[few] = dice.between(0, 5);
    launch.scalars[wild] = kernel.variables[wild].type.wrap(
        dice.percent(60)
            ? dice.between(-8, 40)
            : dice.one_of<std::int64_t>({200, 255, 32767, 65536, 1 << 23, 1 << 24, 0x7ffffff0,
                                         0x80000000, 0xfffffff0, 0x100000001}));
    return launch;
}

}  // namespace yoke::test
