#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "infer/summary.hpp"
#include "reals.hpp"

namespace yoke::analyser {

using detail::NodeId;
using detail::Op;

/// Builds a kernel's expressions. Equal expressions are one node, unless they are `unknown` or
/// `below`. Constants are kept sign-extended, except that conditions are 0 or 1.
class Nodes {
public:
    static constexpr NodeId always = 0;
    static constexpr NodeId never = 1;

    Nodes();

    NodeId constant(unsigned bits, std::int64_t value);
    NodeId unknown(unsigned bits);
    NodeId below(NodeId limit);
    /// An unknown from `low` to `high`, as signed numbers.
    NodeId between(NodeId low, NodeId high);
    /// The node, or an unknown if it is past the limits for a value.
    NodeId limited(NodeId id);
    /// Says where an unknown comes from.
    void set_source(NodeId id, const detail::ValueSource& source) { sources_[id] = source; }
    NodeId parameter(unsigned bits, unsigned index, std::uint32_t offset);
    /// A built-in id or size, or `in_loop`.
    NodeId leaf(Op op, unsigned bits, std::int64_t value);

    /// From `add` to `bit_xor`.
    NodeId binary(Op op, NodeId a, NodeId b, bool no_signed_wrap = false);
    NodeId add(NodeId a, NodeId b) { return binary(Op::add, a, b); }
    NodeId mul(NodeId a, NodeId b) { return binary(Op::mul, a, b); }
    NodeId scale(NodeId a, std::uint64_t factor);
    /// Truncates or extends.
    NodeId resize(NodeId a, unsigned bits, bool is_signed);

    NodeId equal(NodeId a, NodeId b);
    NodeId less(NodeId a, NodeId b, bool is_signed);
    NodeId invert(NodeId condition) { return binary(Op::bit_xor, condition, always); }
    NodeId both(NodeId a, NodeId b) { return binary(Op::bit_and, a, b); }
    NodeId either(NodeId a, NodeId b) { return binary(Op::bit_or, a, b); }

    NodeId select(NodeId condition, NodeId a, NodeId b);
    NodeId recurrence(std::uint32_t loop, NodeId start, NodeId step, bool no_signed_wrap);

    [[nodiscard]] const detail::Node& operator[](NodeId id) const { return nodes_[id]; }
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    /// Null if nothing is known of it.
    [[nodiscard]] const detail::ValueSource* source(NodeId id) const;
    [[nodiscard]] unsigned bits(NodeId id) const { return nodes_[id].bits; }
    /// The longest chain of operands from a node.
    [[nodiscard]] unsigned depth(NodeId id) const { return depths_[id]; }
    /// Whether an expression holds a recurrence of a loop that `wanted` accepts.
    [[nodiscard]] bool recurs(NodeId root, const std::function<bool(std::uint32_t)>& wanted) const;

    /// Gives a kernel the nodes that its loops, accesses and sources use, and renumbers those uses.
    void export_to(detail::KernelSummary& kernel) const;

    Reals reals;

private:
    NodeId append(const detail::Node& node);
    NodeId intern(const detail::Node& node);
    [[nodiscard]] std::optional<std::int64_t> value_of(NodeId id) const;
    [[nodiscard]] std::optional<NodeId> fold(Op op, NodeId a, NodeId b);
    [[nodiscard]] std::vector<bool> used_by(const std::vector<NodeId>& roots) const;

    std::vector<detail::Node> nodes_;
    std::vector<unsigned> depths_;
    std::vector<unsigned> mixings_;  ///< See limits::mixings.
    std::map<NodeId, detail::ValueSource> sources_;
    std::map<detail::Node, NodeId> ids_;
};

}  // namespace yoke::analyser
