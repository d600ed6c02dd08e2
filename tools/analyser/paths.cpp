// The conditions under which blocks run, as nodes.
//
// A block's step is the condition for it to run, given that its dominator has. The steps down the
// dominator tree make its guard. Past a loop, they refer to the loop's last iteration.

#include <algorithm>
#include <vector>

#include <llvm/IR/CFG.h>

#include "translator.hpp"

namespace yoke::analyser {
namespace {

/// The dominators of `block` that `top` strictly dominates, then the block itself.
std::vector<Block> descent_to(const ControlFlow& flow, Block block, Block top) {
    std::vector<Block> blocks;
    for (; block != top; block = flow.dominator(block)) blocks.push_back(block);
    std::ranges::reverse(blocks);
    return blocks;
}

Guard both(Nodes& nodes, Guard first, Guard second) {
    return {nodes.both(first.node, second.node), first.exact && second.exact};
}

}  // namespace

Guard Translator::guard(Block block) {
    if (const auto known = guards_.find(block); known != guards_.end()) return known->second;

    Guard result{Nodes::always, !flow_.has_dead_end() && !flow_.is_header(block)};
    for (const Block above : descent_to(flow_, block, &block->getParent()->getEntryBlock())) {
        // A guard that lacks its last conditions is still true wherever the block runs.
        if (nodes_.depth(result.node) + 2 > limits::depth) {
            result.exact = false;
            break;
        }
        result = both(nodes_, result, step(above));
        const llvm::Loop* loop = flow_.loop_around(above);
        if (flow_.is_header(above) && loop->contains(block)) {
            const NodeId inside = nodes_.leaf(Op::in_loop, 1, flow_.number(*loop));
            result = both(nodes_, result, {inside, ControlFlow::is_simple(*loop)});
        }
    }
    result.exact = result.exact && !uses_finished_loop(result.node, block);
    return guards_[block] = result;
}

detail::Loop Translator::loop(const llvm::Loop& loop) {
    detail::Loop result;
    if (const llvm::Loop* parent = loop.getParentLoop()) result.parent = flow_.number(*parent);
    for (const Block test : flow_.tests(loop)) {
        NodeId continues = Nodes::never;
        for (const Block next : llvm::successors(test)) {
            if (loop.contains(next)) continues = nodes_.either(continues, edge(test, next));
        }
        result.conditions.push_back(nodes_.limited(continues));
    }
    result.simple = ControlFlow::is_simple(loop);
    return result;
}

bool Translator::uses_finished_loop(NodeId node, Block block) const {
    return nodes_.recurs(
        node, [&](std::uint32_t number) { return !flow_.loops()[number]->contains(block); });
}

/// Whether `from`, having run, goes to `to`.
NodeId Translator::edge(Block from, Block to) {
    if (from->getUniqueSuccessor()) return Nodes::always;
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(from->getTerminator())) {
        const NodeId condition = value({branch->getCondition()});
        return branch->getSuccessor(0) == to ? condition : nodes_.invert(condition);
    }

    const auto& choice = llvm::cast<llvm::SwitchInst>(*from->getTerminator());
    if (node_bits(*choice.getCondition()->getType()) == 0) {
        throw Unsupported(place_of(choice), "a switch on more than 64 bits is not analysed");
    }
    const NodeId chosen = value({choice.getCondition()});
    // The default is reached unless a case that goes elsewhere matches.
    const bool is_default = choice.getDefaultDest() == to;
    NodeId matches = Nodes::never;
    for (const auto& label : choice.cases()) {
        if ((label.getCaseSuccessor() == to) == is_default) continue;
        const NodeId constant =
            nodes_.constant(nodes_.bits(chosen), label.getCaseValue()->getSExtValue());
        matches = nodes_.either(matches, nodes_.equal(chosen, constant));
    }
    return nodes_.limited(is_default ? nodes_.invert(matches) : matches);
}

/// Whether `to` is entered from `from`, given that the dominator of `to` has run.
Guard Translator::arrival(Block from, Block to) {
    Guard result;
    for (const Block above : descent_to(flow_, from, flow_.dominator(to))) {
        result = both(nodes_, result, step(above));
    }
    const llvm::Loop* loop = flow_.loop_around(from);
    return both(nodes_, result, {edge(from, to), !loop || loop->contains(to)});
}

Guard Translator::step(Block block) {
    if (const auto known = steps_.find(block); known != steps_.end()) return known->second;
    if (flow_.follows_dominator(block)) return steps_[block] = {};

    const Descent descent(*this);
    if (descent.is_too_deep()) return steps_[block] = {nodes_.unknown(1), false};
    Guard result{Nodes::never};
    for (const Block from : flow_.entrances(block)) {
        const Guard way = arrival(from, block);
        result = {nodes_.either(result.node, way.node), result.exact && way.exact};
    }
    return steps_[block] = {nodes_.limited(result.node), result.exact};
}

/// A phi's value as its block is entered, which for a loop's header is in the first iteration.
NodeId Translator::merge(const llvm::PHINode& phi, unsigned lane) {
    const auto incoming = [&](Block from) {
        return value({phi.getIncomingValueForBlock(from), lane});
    };
    std::vector<Block> entrances = flow_.entrances(phi.getParent());
    NodeId result = incoming(entrances.back());
    // The way out of a loop says which iteration was the last, which the other ways do not.
    const llvm::Loop* const left = flow_.loop_around(flow_.dominator(phi.getParent()));
    if (left && !left->contains(&phi) && entrances.size() > 1 && nodes_.bits(result) > 1 &&
        nodes_[result].op != Op::constant) {
        const NodeId taken = nodes_.limited(arrival(entrances.back(), phi.getParent()).node);
        const detail::ValueSource source{detail::ValueSource::Kind::given, 0, result, taken};
        nodes_.set_source(result = nodes_.unknown(nodes_.bits(result)), source);
    }
    entrances.pop_back();
    for (const Block from : llvm::reverse(entrances)) {
        const NodeId taken = arrival(from, phi.getParent()).node;
        result = nodes_.select(taken, incoming(from), result);
    }
    return result;
}

/// The value that a loop's phi has in the next iteration, if there is one.
NodeId Translator::repeated(const llvm::PHINode& phi, unsigned lane) {
    const Block header = phi.getParent();
    std::optional<NodeId> result;
    for (const Block from : phi.blocks()) {
        if (!flow_.dominators().dominates(header, from)) continue;
        const NodeId incoming = value({phi.getIncomingValueForBlock(from), lane});
        NodeId taken = Nodes::always;
        if (result) {
            for (const Block above : descent_to(flow_, from, header))
                taken = nodes_.both(taken, step(above).node);
            taken = nodes_.both(taken, edge(from, header));
        }
        result = nodes_.select(taken, incoming, result.value_or(incoming));
    }
    return *result;
}

}  // namespace yoke::analyser
