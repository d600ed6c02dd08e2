#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "infer/generator/dice.hpp"
#include "infer/generator/syntax.hpp"

namespace yoke::test::generator {

using enum Operation;
using Kind = Statement::Kind;

/// Every kernel's scalar parameters. The first three are about the range's sizes.
enum ScalarParameter : std::uint8_t { width, height, depth, count, few, wild, scalar_count };
enum ArrayParameter : std::uint8_t { table, input, output, spare, array_count };

/// Where an array keeps an item's elements.
enum class Layout : std::uint8_t {
    own,
    reversed,
    rotated,
    runs,
    planes,
    transposed,
    padded,
    per_group,
    tiles,
    diagonal,
    looked_up
};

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

    RandomKernel generate();

private:
    /// What the code at some point can use.
    struct Scope {
        std::vector<std::size_t> variables;
        Expression item;                 ///< The number of the item, or of its task in a loop.
        std::optional<Expression> slot;  ///< A counter over the item's elements.
        std::optional<Kind> loop;        ///< The innermost.
    };

    // Expressions.

    Type any_type();
    Type variable_type();
    Expression read(std::size_t number) const;
    Expression small(int low = 1, int high = 4) { return literal(dice_.between(low, high)); }

    Expression constant();
    Expression any_built_in();
    Expression leaf();
    Expression divisor();
    Expression any_expression(int levels);
    Expression mutated(const Expression& e, int levels);
    Expression there_and_back(const Expression& e);
    Expression damaged(Expression e);
    Expression idiom(Operation operation, std::vector<Expression> operands);
    Expression row_major(const Expression& row, const Expression& pitch, const Expression& column);
    Expression condition(int levels);
    Expression index(std::size_t array);

    // Statements.

    std::size_t new_variable(std::string name, Type type);
    Expression declare(Block& block, const std::string& stem, const Expression& value);
    void declare_parameters();
    Layout any_layout();
    Expression id(std::size_t d);
    void declare_ids(Block& block);
    void add_range_guard(Block& block);
    Statement access(Kind kind, std::size_t array);
    Statement any_access();
    Block nested(int level);
    Statement branch(int level);
    void add_chain(Block& block, int level);
    Statement flagged_access();
    Statement jump();
    Statement assignment();

    /// A counter runs from `first` while it compares so with `bound`, by `advance` with `step`.
    struct Count {
        Expression first;
        Operation compare;
        Expression bound;
        Operation advance;
        Expression step;
    };

    Count over_slots();
    Count over_tasks();
    void add_loop(Block& block, int level);
    void add_statements(Block& block, int level);

    // Idioms in which a loop carries a value, or a table bounds one.
    Statement assign(const Expression& variable, const Expression& value);
    Statement only_if(const Expression& test, Block body);
    Statement counted_loop(Block& block, const Expression& first, const Expression& bound,
                           const std::function<void(Block&, const Expression&)>& fill);
    Statement access_at(const Expression& index);
    Expression data_test(const Expression& counter);
    Expression run_length();
    void add_lagging_counter(Block& block);
    void add_advance_in_guard(Block& block);
    void add_walk_back(Block& block);
    void add_probe(Block& block);
    void add_best_slot(Block& block);
    void add_carried_flag(Block& block);
    void add_sparse_row(Block& block);
    void add_leftover_loop(Block& block);
    void add_hash_guard(Block& block);
    void add_idiom(Block& block);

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

}  // namespace yoke::test::generator
