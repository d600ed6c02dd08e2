#include "nodes.hpp"

#include <algorithm>
#include <utility>

#include "limits.hpp"

namespace yoke::analyser {
namespace {

using detail::Node;

Node make(Op op, unsigned bits, std::array<NodeId, 3> operands = {}, std::int64_t value = 0) {
    return {
        .op = op, .bits = static_cast<std::uint8_t>(bits), .operands = operands, .value = value};
}

std::uint64_t low_bits(std::int64_t value, unsigned bits) {
    return static_cast<std::uint64_t>(value) << (64 - bits) >> (64 - bits);
}

std::int64_t sign_extended(std::int64_t value, unsigned bits) {
    return value << (64 - bits) >> (64 - bits);
}

std::optional<std::uint64_t> compute(Op op, std::uint64_t a, std::uint64_t b) {
    if (op == Op::add) return a + b;
    if (op == Op::sub) return a - b;
    if (op == Op::mul) return a * b;
    if (op == Op::bit_and) return a & b;
    if (op == Op::bit_or) return a | b;
    if (op == Op::bit_xor) return a ^ b;
    return std::nullopt;
}

bool is_extension(Op op) {
    return op == Op::extend_signed || op == Op::extend_unsigned;
}

}  // namespace

Nodes::Nodes() {
    constant(1, 1);
    constant(1, 0);
}

NodeId Nodes::constant(unsigned bits, std::int64_t value) {
    return intern(make(Op::constant, bits, {}, bits == 1 ? value & 1 : sign_extended(value, bits)));
}

NodeId Nodes::unknown(unsigned bits) {
    return append(make(Op::unknown, bits));
}

NodeId Nodes::below(NodeId limit) {
    return append(make(Op::below, bits(limit), {limit}));
}

NodeId Nodes::between(NodeId low, NodeId high) {
    const NodeId id = unknown(bits(low));
    set_source(id, {.kind = detail::ValueSource::Kind::range, .a = low, .b = high});
    return id;
}

NodeId Nodes::limited(NodeId id) {
    const bool is_within = depths_[id] <= limits::value_depth && mixings_[id] <= limits::mixings;
    if (is_within) return id;
    const NodeId replacement = unknown(bits(id));
    mixings_[replacement] = std::min<unsigned>(mixings_[id], limits::mixings);
    return replacement;
}

const detail::ValueSource* Nodes::source(NodeId id) const {
    const auto found = sources_.find(id);
    return found != sources_.end() ? &found->second : nullptr;
}

NodeId Nodes::parameter(unsigned bits, unsigned index, std::uint32_t offset) {
    Node node = make(Op::parameter, bits, {}, index);
    node.offset = offset;
    return intern(node);
}

NodeId Nodes::leaf(Op op, unsigned bits, std::int64_t value) {
    return intern(make(op, bits, {}, value));
}

NodeId Nodes::binary(Op op, NodeId a, NodeId b, bool no_signed_wrap) {
    if (const auto folded = fold(op, a, b)) return *folded;
    // `(x < w) & (y < h)` joins conditions that C keeps in ints.
    const auto is_condition = [&](NodeId id) {
        return nodes_[id].op == Op::extend_unsigned && bits(nodes_[id].operands[0]) == 1;
    };
    if (op >= Op::bit_and && op <= Op::bit_xor && is_condition(a) && is_condition(b)) {
        const NodeId joined = binary(op, nodes_[a].operands[0], nodes_[b].operands[0]);
        return resize(joined, bits(a), /*is_signed=*/false);
    }
    Node node = make(op, bits(a), {a, b});
    node.no_signed_wrap = no_signed_wrap;
    return intern(node);
}

std::optional<NodeId> Nodes::fold(Op op, NodeId a, NodeId b) {
    const auto left = value_of(a);
    const auto right = value_of(b);
    if (left && right) {
        const auto result = compute(op, *left, *right);
        if (!result) return std::nullopt;
        return constant(bits(a), static_cast<std::int64_t>(*result));
    }
    if (!left && !right) return std::nullopt;

    const NodeId fixed = left ? a : b;
    const NodeId other = left ? b : a;
    const std::int64_t value = left ? *left : *right;
    if (op == Op::add && value == 0) return other;
    if (op == Op::sub && right == 0) return other;
    if (op == Op::mul && value == 1) return other;
    if (bits(a) > 1) return std::nullopt;

    if (op == Op::bit_and) return fixed == always ? other : never;
    if (op == Op::bit_or) return fixed == always ? always : other;
    const Node& inner = nodes_[other];
    if (op == Op::bit_xor && inner.op == Op::bit_xor && inner.operands[1] == fixed) {
        return inner.operands[0];
    }
    return std::nullopt;
}

NodeId Nodes::scale(NodeId a, std::uint64_t factor) {
    return mul(a, constant(bits(a), static_cast<std::int64_t>(factor)));
}

NodeId Nodes::resize(NodeId a, unsigned bits, bool is_signed) {
    const Node node = nodes_[a];
    if (bits == node.bits) return a;
    if (node.op == Op::constant) {
        return constant(bits, is_signed
                                  ? sign_extended(node.value, node.bits)
                                  : static_cast<std::int64_t>(low_bits(node.value, node.bits)));
    }
    if (bits < node.bits) {
        if (is_extension(node.op)) {
            return resize(node.operands[0], bits, node.op == Op::extend_signed);
        }
        return intern(make(Op::truncate, bits, {a}));
    }
    if (node.op == Op::extend_unsigned) return resize(node.operands[0], bits, false);
    return intern(make(is_signed ? Op::extend_signed : Op::extend_unsigned, bits, {a}));
}

NodeId Nodes::equal(NodeId a, NodeId b) {
    if (value_of(a) && value_of(b)) return a == b ? always : never;
    // C keeps conditions in ints, and tests those against zero.
    if (const Node node = nodes_[a];
        value_of(b) == 0 && is_extension(node.op) && bits(node.operands[0]) == 1) {
        return invert(node.operands[0]);
    }
    return intern(make(Op::equal, 1, {a, b}));
}

NodeId Nodes::less(NodeId a, NodeId b, bool is_signed) {
    // Comparing vectors gives lanes of 0 or -1, and those are tested by their signs.
    if (const Node& node = nodes_[a]; is_signed && value_of(b) == 0 &&
                                      node.op == Op::extend_signed && bits(node.operands[0]) == 1) {
        return node.operands[0];
    }
    return intern(make(is_signed ? Op::less_signed : Op::less_unsigned, 1, {a, b}));
}

NodeId Nodes::select(NodeId condition, NodeId a, NodeId b) {
    if (condition == always || a == b) return a;
    if (condition == never) return b;
    if (a == always) return either(condition, b);
    if (a == never) return both(invert(condition), b);
    if (b == always) return either(invert(condition), a);
    if (b == never) return both(condition, a);
    return intern(make(Op::select, bits(a), {condition, a, b}));
}

NodeId Nodes::recurrence(std::uint32_t loop, NodeId start, NodeId step, bool no_signed_wrap) {
    if (value_of(step) == 0) return start;
    Node node = make(Op::recurrence, bits(start), {start, step}, loop);
    node.no_signed_wrap = no_signed_wrap;
    return intern(node);
}

bool Nodes::recurs(NodeId root, const std::function<bool(std::uint32_t)>& wanted) const {
    const std::vector<bool> used = used_by({root});
    for (NodeId id = 0; id <= root; ++id) {
        const Node& node = nodes_[id];
        if (used[id] && node.op == Op::recurrence &&
            wanted(static_cast<std::uint32_t>(node.value))) {
            return true;
        }
    }
    return false;
}

void Nodes::export_to(detail::KernelSummary& kernel) const {
    reals.export_to(kernel);
    std::vector<NodeId*> uses;
    uses.reserve(kernel.reals.size());
    for (Real& real : kernel.reals) uses.push_back(&real.node);
    for (detail::Loop& loop : kernel.loops) {
        for (NodeId& stay : loop.conditions) uses.push_back(&stay);
    }
    for (detail::Access& access : kernel.accesses) {
        uses.insert(uses.end(), {&access.offset, &access.guard});
        if (access.sampling) uses.push_back(&access.sampling->sampler);
    }
    std::vector<NodeId> roots{always};
    for (auto& [id, source] : kernel.sources) {
        roots.push_back(id);
        uses.insert(uses.end(), {&source.a, &source.b});
    }
    for (const NodeId* use : uses) roots.push_back(*use);

    const std::vector<bool> used = used_by(roots);
    std::vector<NodeId> renumbered(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
        if (!used[id]) continue;
        renumbered[id] = static_cast<NodeId>(kernel.nodes.size());
        Node& node = kernel.nodes.emplace_back(nodes_[id]);
        for (NodeId& operand : node.operands) operand = renumbered[operand];
    }
    for (NodeId* use : uses) *use = renumbered[*use];
    for (const auto& [id, source] : std::exchange(kernel.sources, {}))
        kernel.sources.emplace(renumbered[id], source);
}

std::vector<bool> Nodes::used_by(const std::vector<NodeId>& roots) const {
    std::vector<bool> used(nodes_.size());
    for (const NodeId root : roots) used[root] = true;
    for (NodeId id = std::ranges::max(roots); id > 0; --id) {
        if (!used[id]) continue;
        for (const NodeId operand : nodes_[id].operands) used[operand] = true;
    }
    return used;
}

NodeId Nodes::append(const Node& node) {
    unsigned depth = 0;
    unsigned mixings = 0;
    for (const NodeId operand : node.operands) {
        if (operand == always) continue;
        depth = std::max(depth, depths_[operand]);
        mixings = std::max(mixings, mixings_[operand]);
    }
    const auto [a, b, unused] = node.operands;
    const bool mixes_bits = (node.op == Op::bit_or || node.op == Op::bit_xor) && node.bits > 1 &&
                            !value_of(a) && !value_of(b);
    const bool adds_hashes =
        node.op == Op::add && std::min(mixings_[a], mixings_[b]) >= limits::mixings;
    // This is how a hash becomes an index.
    const bool narrows =
        node.op == Op::bit_and || node.op == Op::rem_signed || node.op == Op::rem_unsigned;
    mixings_.push_back(narrows ? 0 : mixings + (mixes_bits || adds_hashes ? 1 : 0));
    nodes_.push_back(node);
    depths_.push_back(depth + 1);
    return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId Nodes::intern(const Node& node) {
    const auto [entry, is_new] = ids_.try_emplace(node);
    if (is_new) entry->second = append(node);
    return entry->second;
}

std::optional<std::int64_t> Nodes::value_of(NodeId id) const {
    if (nodes_[id].op != Op::constant) return std::nullopt;
    return nodes_[id].value;
}

}  // namespace yoke::analyser
