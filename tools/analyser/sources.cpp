// Following a source costs the library time, and a look at an array. So most are left out: those of
// the values that a kernel only computes with, or only compares with each other.

#include "sources.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <vector>

namespace yoke::analyser {
namespace {

using detail::ValueSource;
using NodeSet = std::set<NodeId>;

/// Which edges of the graph a walk takes.
enum class Edges : std::uint8_t {
    choices,     ///< To the values that a node picks among, or only converts.
    arithmetic,  ///< To all that it is computed from, but for conditions and addresses of loads.
    addresses,   ///< To those addresses too.
    all,
};

bool only_converts(Op op) {
    return op >= Op::truncate && op <= Op::extend_unsigned;
}

std::vector<NodeId> successors(const Nodes& nodes, NodeId id, Edges edges) {
    const detail::Node& node = nodes[id];
    if (const ValueSource* source = nodes.source(id)) {
        if (source->kind == ValueSource::Kind::rounded) return nodes.reals.nodes_in(source->owner);
        if (source->kind == ValueSource::Kind::given && edges != Edges::all) return {source->a};
        if (source->kind != ValueSource::Kind::load) return {source->a, source->b};
        return edges >= Edges::addresses ? std::vector{source->a} : std::vector<NodeId>();
    }
    auto operands = std::span(node.operands).first(detail::operand_count(node.op));
    if (edges == Edges::all) return {operands.begin(), operands.end()};
    if (node.op == Op::select) return {operands[1], operands[2]};
    const bool follows = only_converts(node.op) || (edges != Edges::choices && node.bits > 1);
    return follows ? std::vector(operands.begin(), operands.end()) : std::vector<NodeId>();
}

/// Adds the nodes that can be reached, without passing any that is there already.
void add_reachable(const Nodes& nodes, NodeId root, Edges edges, NodeSet& reached) {
    for (std::vector pending{root}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (!reached.insert(id).second) continue;
        for (const NodeId next : successors(nodes, id, edges)) pending.push_back(next);
    }
}

NodeSet reachable(const Nodes& nodes, NodeId root, Edges edges) {
    NodeSet reached;
    add_reachable(nodes, root, edges, reached);
    return reached;
}

ValueSource::Kind kind_of_carried(const Nodes& nodes, NodeId id) {
    const NodeId next = nodes.source(id)->b;
    NodeSet choices{id};
    add_reachable(nodes, next, Edges::choices, choices);

    bool is_kept = next == id;
    NodeSet computed_from;
    for (const NodeId choice : choices) {
        if (choice == id) continue;
        const std::vector<NodeId> picked = successors(nodes, choice, Edges::choices);
        is_kept = is_kept || std::ranges::count(picked, id) > 0;
        if (picked.empty()) add_reachable(nodes, choice, Edges::arithmetic, computed_from);
    }
    if (computed_from.contains(id)) return ValueSource::Kind::advanced;
    return is_kept ? ValueSource::Kind::kept : ValueSource::Kind::replaced;
}

/// Adds both sides of each comparison that limits a counter or an unknown that is there already.
void add_limits(const Nodes& nodes, const NodeSet& in_conditions, NodeSet& useful) {
    std::vector<bool> follows(nodes.size());
    for (const NodeId id : in_conditions) {
        const Op op = nodes[id].op;
        if (op == Op::unknown || op == Op::recurrence) {
            follows[id] = useful.contains(id);
            continue;
        }
        const auto does_follow = [&](NodeId from) { return follows[from]; };
        const auto [a, b, c] = nodes[id].operands;
        follows[id] = std::ranges::any_of(successors(nodes, id, Edges::arithmetic), does_follow);
        if ((op != Op::less_signed && op != Op::less_unsigned) || !(follows[a] || follows[b]))
            continue;
        add_reachable(nodes, a, Edges::addresses, useful);
        add_reachable(nodes, b, Edges::addresses, useful);
    }
}

/// Whether a loop carries it, and only sets it to what no data goes into, as it does a flag.
bool is_flag(const Nodes& nodes, NodeId id) {
    if (nodes.source(id) == nullptr || !nodes.source(id)->is_carried()) return false;
    const auto is_data = [&](NodeId each) {
        const ValueSource* const source = nodes.source(each);
        return nodes[each].op == Op::unknown &&
               (source == nullptr || source->kind == ValueSource::Kind::load);
    };
    return kind_of_carried(nodes, id) != ValueSource::Kind::advanced &&
           std::ranges::none_of(reachable(nodes, id, Edges::arithmetic), is_data);
}

/// Those that say where an access goes.
std::vector<NodeId> nodes_of_place(const Nodes& nodes, const detail::Access& access) {
    if (!access.sampling) return {access.offset};
    std::vector<NodeId> all;
    for (const RealId coordinate : access.sampling->coordinates)
        std::ranges::copy(nodes.reals.nodes_in(coordinate), std::back_inserter(all));
    return all;
}

}  // namespace

std::map<NodeId, ValueSource> useful_sources(const Nodes& nodes,
                                             const detail::KernelSummary& kernel) {
    NodeSet useful;
    NodeSet in_conditions;
    NodeSet in_guards_of_writes;
    for (const detail::Access& access : kernel.accesses) {
        for (const NodeId place : nodes_of_place(nodes, access)) {
            add_reachable(nodes, place, Edges::addresses, useful);
            add_reachable(nodes, place, Edges::all, in_conditions);
        }
        add_reachable(nodes, access.guard, Edges::all, in_conditions);
        if (access.writes) add_reachable(nodes, access.guard, Edges::all, in_guards_of_writes);
    }
    add_limits(nodes, in_conditions, useful);
    for (const NodeId id : in_guards_of_writes) {
        if (is_flag(nodes, id)) add_reachable(nodes, id, Edges::arithmetic, useful);
    }

    // These stand for values that would be followed in any case.
    for (const NodeId id : in_conditions) {
        if (nodes.source(id) != nullptr && nodes.source(id)->kind == ValueSource::Kind::given)
            useful.insert(id);
    }

    std::map<NodeId, ValueSource> sources;
    for (const NodeId id : useful) {
        if (nodes.source(id) == nullptr || nodes.bits(id) == 1) continue;
        ValueSource& source = sources[id] = *nodes.source(id);
        if (source.is_carried()) source.kind = kind_of_carried(nodes, id);
    }
    return sources;
}

}  // namespace yoke::analyser
