#include "formulas.hpp"

#include <algorithm>
#include <array>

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
    {"convert", 1, convert},
    {"select", 3, choose},
    {"any", 1, join_top_bits<Op::bit_or>},
    {"all", 1, join_top_bits<Op::bit_and>},
});

const Formula* find_formula(std::string_view name) {
    if (name.starts_with("convert_") && name.find("_sat") == std::string_view::npos) {
        name = "convert";
    }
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
