// Idioms in which a loop carries a value, or a table bounds one.

#include "infer/generator/kernel_generator.hpp"

namespace yoke::test::generator {

Statement Generator::assign(const Expression& variable, const Expression& value) {
    return {Kind::assign, damaged(value), static_cast<std::size_t>(variable.value)};
}

Statement Generator::only_if(const Expression& test, Block body) {
    return {.kind = Kind::branch, .expression = damaged(test), .body = std::move(body)};
}

/// Its counter is declared in `block`, and `fill` is given its body and that counter.
Statement Generator::counted_loop(Block& block, const Expression& first, const Expression& bound,
                                  const std::function<void(Block&, const Expression&)>& fill) {
    const Expression counter = declare(block, "j", damaged(first));
    Statement loop{Kind::for_loop, combine(less, {counter, damaged(bound)})};
    const Scope outer = scope_;
    scope_.loop = loop.kind;
    fill(loop.body, counter);
    scope_ = outer;
    if (dice_.percent(10 + damage_))
        loop.body.insert(loop.body.begin() + dice_.between(0, 1),
                         only_if(data_test(counter),
                                 {{dice_.one_of({Kind::leave_loop, Kind::next_iteration})}}));
    loop.other.push_back(assign(counter, combine(add, {counter, literal(1)})));
    return loop;
}

Statement Generator::access_at(const Expression& index) {
    const Kind kind = dice_.one_of({Kind::store, Kind::update, Kind::update, Kind::load});
    return {kind, damaged(index),
            kind == Kind::load ? input : dice_.one_of({output, spare, spare})};
}

Expression Generator::data_test(const Expression& counter) {
    if (dice_.percent(25)) return condition(0);
    const Expression datum = combine(lookup, {combine(add, {scope_.item, counter})});
    return combine(bit_and, {datum, small(1, 3)});
}

/// Of an item's run of elements.
Expression Generator::run_length() {
    return dice_.percent(70) ? literal(slots_) : read(few);
}

void Generator::add_lagging_counter(Block& block) {
    const Expression rows = dice_.percent(25) ? small(1, 2) : literal(1);
    const Expression length = run_length();
    const Expression begin =
        declare(block, "b", idiom(multiply, {scope_.item, combine(multiply, {length, rows})}));
    const Expression to = declare(block, "k", begin);
    const auto pack = [&](Block& body, const Expression& from) {
        const Expression step = dice_.percent(80) ? literal(1) : small(-1, 2);
        Statement taken =
            only_if(data_test(from), {access_at(to), assign(to, combine(add, {to, step}))});
        if (dice_.percent(15)) std::swap(taken.body[0], taken.body[1]);
        if (dice_.percent(10)) taken.other.push_back(assign(to, dice_.one_of({begin, from})));
        body.push_back(std::move(taken));
    };
    const auto pack_row = [&](Block& body, const Expression&) {
        Statement inner = counted_loop(body, literal(0), length, pack);
        body.push_back(std::move(inner));
    };
    Statement loop = rows.value == 1 && dice_.percent(80)
                         ? counted_loop(block, begin, combine(add, {begin, length}), pack)
                         : counted_loop(block, literal(0), rows, pack_row);
    block.push_back(std::move(loop));
    if (dice_.percent(20)) block.push_back(access_at(to));
}

void Generator::add_advance_in_guard(Block& block) {
    const Expression length = run_length();
    const Expression k = declare(block, "k", damaged(literal(0)));
    const Expression place = row_major(scope_.item, length, k);
    Statement loop{Kind::while_loop,
                   combine(logical_and, {idiom(less, {k, length}), data_test(k)})};
    const Expression step = combine(conditional, {data_test(k), literal(1), small(1, 2)});
    loop.body = {access_at(place), assign(k, combine(add, {k, step}))};
    if (dice_.percent(20)) std::swap(loop.body[0], loop.body[1]);
    block.push_back(std::move(loop));
}

/// As an insertion does: it walks back while data lets it, from a place that an outer loop moves.
void Generator::add_walk_back(Block& block) {
    const Expression length = run_length();
    Statement outer =
        counted_loop(block, literal(1), length, [&](Block& body, const Expression& j) {
            const Expression k =
                declare(body, "k", cast(int_type, idiom(subtract, {j, literal(1)})));
            const Expression next = row_major(scope_.item, length, combine(add, {k, literal(1)}));
            Statement loop{
                Kind::while_loop,
                combine(logical_and, {idiom(greater_equal, {k, literal(0)}), data_test(k)})};
            loop.body = {access_at(next), assign(k, combine(subtract, {k, literal(1)}))};
            body.push_back(std::move(loop));
            body.push_back(access_at(next));
        });
    block.push_back(std::move(outer));
}

/// A slot that starts anywhere in a row, and steps round it or down a tree.
void Generator::add_probe(Block& block) {
    const Expression mask = literal(dice_.one_of({1, 3, 7}));
    const Expression start = combine(bit_and, {combine(lookup, {scope_.item}), mask});
    const Expression k = declare(block, "k", damaged(start));
    const Expression place = row_major(scope_.item, combine(add, {mask, literal(1)}), k);
    Statement loop = counted_loop(block, literal(0), small(1, 5), [&](Block& body, const auto& j) {
        if (dice_.percent(50)) body.push_back(access_at(place));
        const Expression child = combine(add, {combine(multiply, {k, literal(2)}), small(0, 2)});
        const Expression round = combine(bit_and, {combine(add, {k, small(-1, 2)}), mask});
        body.push_back(dice_.percent(60)
                           ? only_if(data_test(j), {assign(k, round)})
                           : only_if(combine(less, {child, mask}), {assign(k, child)}));
    });
    block.push_back(std::move(loop));
    block.push_back(access_at(place));
}

void Generator::add_best_slot(Block& block) {
    const Expression length = run_length();
    const bool is_relative = dice_.percent(50);
    const Expression begin = is_relative ? literal(0) : idiom(multiply, {scope_.item, length});
    const bool may_find_none = dice_.percent(40);
    const Expression best = declare(block, "best", may_find_none ? literal(-1) : begin);
    Statement loop = counted_loop(
        block, begin, combine(add, {begin, length}), [&](Block& body, const Expression& slot) {
            body.push_back(only_if(data_test(slot), {assign(best, slot)}));
            if (dice_.percent(10)) body.push_back(access_at(best));
        });
    block.push_back(std::move(loop));
    Statement use = access_at(is_relative ? row_major(scope_.item, length, best) : best);
    const Expression has_found = combine(greater_equal, {cast(int_type, best), literal(0)});
    block.push_back(may_find_none ? only_if(has_found, {std::move(use)}) : std::move(use));
}

/// Tiles overlap, and only the cells that were valid in the last step are used.
void Generator::add_carried_flag(Block& block) {
    const Expression steps = dice_.percent(60) ? small(0, 2) : read(few);
    const Expression tile = literal(dice_.one_of({4, 8}));
    const Expression lane = declare(block, "t", idiom(modulo, {scope_.item, tile}));
    const Expression valid = declare(block, "ok", literal(dice_.percent(85) ? 0 : 1));
    Statement loop = counted_loop(
        block, literal(1), combine(add, {steps, literal(1)}),
        [&](Block& body, const Expression& s) {
            if (dice_.percent(75)) body.push_back(assign(valid, literal(0)));
            const Expression inside =
                combine(logical_and, {idiom(greater_equal, {lane, s}),
                                      idiom(less, {lane, combine(subtract, {tile, s})})});
            body.push_back(only_if(inside, {assign(valid, literal(1))}));
            if (dice_.percent(50))
                body.push_back(only_if(combine(equal, {s, steps}), {{Kind::leave_loop}}));
        });
    block.push_back(std::move(loop));
    const Expression kept = combine(subtract, {tile, combine(multiply, {literal(2), steps})});
    block.push_back(
        only_if(valid, {access_at(row_major(idiom(divide, {scope_.item, tile}), kept, lane))}));
}

void Generator::add_sparse_row(Block& block) {
    const Expression begin = declare(block, "b", combine(lookup, {damaged(scope_.item)}));
    const Expression next = combine(lookup, {idiom(add, {scope_.item, literal(1)})});
    const Expression end =
        dice_.percent(70) ? next : combine(add, {begin, combine(bit_and, {next, small(0, 3)})});
    const bool is_relative = dice_.percent(30);
    Statement loop = counted_loop(
        block, is_relative ? literal(0) : begin,
        is_relative ? combine(subtract, {end, begin}) : end, [&](Block& body, const Expression& j) {
            const Expression k = is_relative ? combine(add, {begin, j}) : j;
            body.push_back(access_at(k));
            if (dice_.percent(40)) body.push_back({Kind::load, combine(lookup, {k}), input});
        });
    block.push_back(std::move(loop));
}

/// The last item also takes what is left over.
void Generator::add_leftover_loop(Block& block) {
    const Expression length = run_length();
    const Expression begin = declare(block, "b", idiom(multiply, {scope_.item, length}));
    const Expression is_last =
        idiom(equal, {scope_.item, combine(subtract, {read(count), small(1, 2)})});
    const Expression extra = combine(conditional, {is_last, read(few), literal(0)});
    Statement loop =
        counted_loop(block, begin, combine(add, {combine(add, {begin, length}), extra}),
                     [&](Block& body, const Expression& k) { body.push_back(access_at(k)); });
    block.push_back(std::move(loop));
}

void Generator::add_hash_guard(Block& block) {
    const std::size_t number =
        new_variable("hash" + std::to_string(kernel_.variables.size()), uint_type);
    block.push_back({Kind::declare, scope_.item, number});
    const Expression hash = read(number);
    for (std::int64_t left = dice_.one_of({3, 9, 12, 150}); left > 0; --left) {
        const Expression mixed =
            combine(bit_xor, {hash, combine(shift_right, {hash, small(3, 15)})});
        block.push_back(
            {Kind::assign, combine(multiply, {mixed, literal(0x9e3779b9, uint_type)}), number});
    }
    const Expression low_bits = combine(bit_and, {hash, small(1, 3)});
    block.push_back(dice_.percent(50)
                        ? only_if(low_bits, {any_access()})
                        : access_at(row_major(scope_.item, literal(slots_), low_bits)));
}

void Generator::add_idiom(Block& block) {
    const auto chosen = dice_.one_of(
        {&Generator::add_lagging_counter, &Generator::add_lagging_counter,
         &Generator::add_advance_in_guard, &Generator::add_best_slot, &Generator::add_carried_flag,
         &Generator::add_sparse_row, &Generator::add_sparse_row, &Generator::add_leftover_loop,
         &Generator::add_hash_guard, &Generator::add_walk_back, &Generator::add_probe});
    (this->*chosen)(block);
}

}  // namespace yoke::test::generator
