#include "formulas.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace yoke::analyser {
namespace {

constexpr int dimensions = 3;

struct Call {
    Nodes& nodes;
    const Builtin& builtin;
    std::span<const NodeId> arguments;
    unsigned bits;

    NodeId operator[](std::size_t index) const { return arguments[index]; }
    NodeId query(Op op, int dimension) const { return nodes.leaf(op, bits, dimension); }
    NodeId less(NodeId a, NodeId b) const { return nodes.less(a, b, builtin.is_signed()); }
    NodeId min(NodeId a, NodeId b) const { return nodes.select(less(b, a), b, a); }
    NodeId max(NodeId a, NodeId b) const { return nodes.select(less(a, b), b, a); }
    NodeId zero_like(NodeId a) const { return nodes.constant(nodes.bits(a), 0); }
    NodeId top_bit(NodeId a) const { return nodes.less(a, zero_like(a), true); }
};

/// `Beyond` is the answer for a dimension that no range has.
template <Op Query, int Beyond>
NodeId by_dimension(const Call& call) {
    Nodes& nodes = call.nodes;
    NodeId result = nodes.constant(call.bits, Beyond);
    for (int dimension = dimensions - 1; dimension >= 0; --dimension) {
        const NodeId asked = nodes.equal(call[0], nodes.constant(nodes.bits(call[0]), dimension));
        result = nodes.select(asked, call.query(Query, dimension), result);
    }
    return result;
}

template <Op Id, Op Size>
NodeId linear_id(const Call& call) {
    Nodes& nodes = call.nodes;
    const auto position = [&](int dimension) {
        const NodeId id = call.query(Id, dimension);
        if (Id == Op::local_id) return id;
        return nodes.binary(Op::sub, id, call.query(Op::global_offset, dimension));
    };
    NodeId result = position(dimensions - 1);
    for (int dimension = dimensions - 2; dimension >= 0; --dimension) {
        const NodeId rows = nodes.mul(result, call.query(Size, dimension));
        result = nodes.add(rows, position(dimension));
    }
    return result;
}

NodeId absolute(const Call& call) {
    if (!call.builtin.is_signed()) return call[0];
    const NodeId negated = call.nodes.binary(Op::sub, call.zero_like(call[0]), call[0]);
    return call.nodes.select(call.top_bit(call[0]), negated, call[0]);
}

NodeId mul24(const Call& call) {
    const Op op = call.builtin.is_signed() ? Op::mul24_signed : Op::mul24_unsigned;
    return call.nodes.binary(op, call[0], call[1]);
}

NodeId convert(const Call& call) {
    return call.nodes.resize(call[0], call.bits, call.builtin.is_signed());
}

NodeId choose(const Call& call) {
    Nodes& nodes = call.nodes;
    if (call.builtin.type.width > 1) return nodes.select(call.top_bit(call[2]), call[1], call[0]);
    return nodes.select(nodes.equal(call[2], call.zero_like(call[2])), call[0], call[1]);
}

template <Op Join>
NodeId join_top_bits(const Call& call) {
    NodeId result = call.top_bit(call[0]);
    for (const NodeId lane : call.arguments.subspan(1)) {
        result = call.nodes.binary(Join, result, call.top_bit(lane));
    }
    return call.nodes.resize(result, call.bits, false);
}

/// For a result whose parts 64 bits hold exactly.
template <class Compute>
NodeId widened(const Call& call, Compute compute) {
    Nodes& nodes = call.nodes;
    if (nodes.bits(call[0]) > 32) return nodes.unknown(call.bits);
    std::vector<NodeId> wide;
    for (const NodeId argument : call.arguments)
        wide.push_back(nodes.resize(argument, 64, call.builtin.is_signed()));
    return nodes.resize(compute(Call{nodes, call.builtin, wide, 64}), call.bits, false);
}

NodeId shifted_right(const Call& call, NodeId a, unsigned by) {
    const Op op = call.builtin.is_signed() ? Op::shift_right_signed : Op::shift_right_unsigned;
    return call.nodes.binary(op, a, call.nodes.constant(64, by));
}

/// A signed number of 64 bits, clamped to a narrower type.
NodeId saturated(Nodes& nodes, NodeId a, unsigned bits, bool is_signed) {
    const std::int64_t count = std::int64_t{1} << (is_signed ? bits - 1 : bits);
    const NodeId low = nodes.constant(64, is_signed ? -count : 0);
    const NodeId high = nodes.constant(64, count - 1);
    const NodeId raised = nodes.select(nodes.less(a, low, true), low, a);
    return nodes.select(nodes.less(high, a, true), high, raised);
}

template <Op Operation>
NodeId saturating(const Call& call) {
    return widened(call, [&](const Call& wide) {
        return saturated(call.nodes, call.nodes.binary(Operation, wide[0], wide[1]), call.bits,
                         call.builtin.is_signed());
    });
}

NodeId convert_saturating(const Call& call) {
    if (call.bits > 32) return call.nodes.unknown(call.bits);
    return widened(call, [&](const Call& wide) {
        return saturated(call.nodes, wide[0], call.bits,
                         !call.builtin.name.starts_with("convert_u"));
    });
}

template <int Rounding>
NodeId half_sum(const Call& call) {
    return widened(call, [&](const Call& wide) {
        const NodeId sum = call.nodes.add(wide[0], wide[1]);
        return shifted_right(wide, call.nodes.add(sum, call.nodes.constant(64, Rounding)), 1);
    });
}

NodeId high_product(const Call& call) {
    return widened(call, [&](const Call& wide) {
        return shifted_right(wide, call.nodes.mul(wide[0], wide[1]), call.bits);
    });
}

NodeId absolute_difference(const Call& call) {
    const NodeId high = call.max(call[0], call[1]);
    return call.nodes.binary(Op::sub, high, call.min(call[0], call[1]));
}

NodeId upsample(const Call& call) {
    Nodes& nodes = call.nodes;
    const NodeId high = nodes.resize(call[0], call.bits, call.builtin.is_signed());
    const NodeId moved = nodes.scale(high, std::uint64_t{1} << (call.bits / 2));
    return nodes.add(moved, nodes.resize(call[1], call.bits, false));
}

NodeId count_of_bits(const Call& call) {
    const NodeId zero = call.nodes.constant(call.bits, 0);
    return call.nodes.between(zero, call.nodes.constant(call.bits, call.bits));
}

/// Devices divide a group into sub-groups as they like.
NodeId below_group_size(const Call& call) {
    Nodes& nodes = call.nodes;
    NodeId items = nodes.constant(64, 1);
    for (int dimension = 0; dimension < dimensions; ++dimension)
        items = nodes.mul(items, nodes.leaf(Op::local_size, 64, dimension));
    const NodeId last = nodes.resize(nodes.add(items, nodes.constant(64, -1)), call.bits, false);
    return nodes.between(nodes.constant(call.bits, 0), last);
}

struct Formula {
    std::string_view name;
    std::size_t argument_count;
    NodeId (*apply)(const Call&);
};

constexpr auto formulas = std::to_array<Formula>({
    {"get_global_id", 1, by_dimension<Op::global_id, 0>},
    {"get_local_id", 1, by_dimension<Op::local_id, 0>},
    {"get_group_id", 1, by_dimension<Op::group_id, 0>},
    {"get_global_offset", 1, by_dimension<Op::global_offset, 0>},
    {"get_global_size", 1, by_dimension<Op::global_size, 1>},
    {"get_local_size", 1, by_dimension<Op::local_size, 1>},
    // A kernel that asks for it is given groups of one size.
    {"get_enqueued_local_size", 1, by_dimension<Op::local_size, 1>},
    {"get_sub_group_id", 0, below_group_size},
    {"get_sub_group_local_id", 0, below_group_size},
    {"get_num_groups", 1, by_dimension<Op::num_groups, 1>},
    {"get_work_dim", 0, [](const Call& call) { return call.query(Op::work_dim, 0); }},
    {"get_global_linear_id", 0, linear_id<Op::global_id, Op::global_size>},
    {"get_local_linear_id", 0, linear_id<Op::local_id, Op::local_size>},
    {"min", 2, [](const Call& call) { return call.min(call[0], call[1]); }},
    {"max", 2, [](const Call& call) { return call.max(call[0], call[1]); }},
    {"clamp", 3, [](const Call& call) { return call.min(call.max(call[0], call[1]), call[2]); }},
    {"abs", 1, absolute},
    {"mul24", 2, mul24},
    {"mad24", 3, [](const Call& call) { return call.nodes.add(mul24(call), call[2]); }},
    {"abs_diff", 2, absolute_difference},
    {"add_sat", 2, saturating<Op::add>},
    {"sub_sat", 2, saturating<Op::sub>},
    {"hadd", 2, half_sum<0>},
    {"rhadd", 2, half_sum<1>},
    {"mul_hi", 2, high_product},
    {"upsample", 2, upsample},
    {"popcount", 1, count_of_bits},
    {"clz", 1, count_of_bits},
    {"ctz", 1, count_of_bits},
    {"convert", 1, convert},
    {"convert_sat", 1, convert_saturating},
    {"select", 3, choose},
    {"any", 1, join_top_bits<Op::bit_or>},
    {"all", 1, join_top_bits<Op::bit_and>},
});

const Formula* find_formula(std::string_view name) {
    if (name.starts_with("convert_"))
        name = name.find("_sat") == std::string_view::npos ? "convert" : "convert_sat";
    const auto* formula = std::ranges::find(formulas, name, &Formula::name);
    return formula == formulas.end() ? nullptr : formula;
}

}  // namespace

bool has_formula(const Builtin& builtin, std::size_t argument_count) {
    const Formula* formula = find_formula(builtin.name);
    return formula && formula->argument_count == argument_count &&
           (argument_count == 0 || builtin.is_integer());
}

bool spans_lanes(const Builtin& builtin) {
    return builtin.name == "any" || builtin.name == "all";
}

NodeId apply_formula(Nodes& nodes, const Builtin& builtin, std::span<const NodeId> arguments,
                     unsigned bits) {
    return find_formula(builtin.name)->apply({nodes, builtin, arguments, bits});
}

}  // namespace yoke::analyser
