#include "control_flow.hpp"

#include <algorithm>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "ir.hpp"

namespace yoke::analyser {

ControlFlow::ControlFlow(llvm::Function& kernel) : dominators_(kernel), loop_info_(dominators_) {
    llvm::SmallPtrSet<Block, 32> seen;
    for (const Block block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel)) {
        blocks_.push_back(block);
        seen.insert(block);
        for (const Block next : llvm::successors(block)) {
            if (seen.contains(next) && !dominators_.dominates(next, block)) {
                throw Unsupported(place_of(*block->getTerminator()),
                                  "a loop with more than one way in is not analysed");
            }
        }
        has_dead_end_ |= llvm::isa<llvm::UnreachableInst>(block->getTerminator());
        if (!is_header(block)) continue;

        const llvm::Loop* loop = loop_around(block);
        numbers_[loop] = static_cast<std::uint32_t>(loops_.size());
        loops_.push_back(loop);
        has_dead_end_ |= loop->hasNoExitBlocks();
    }
}

Block ControlFlow::dominator(Block block) const {
    const llvm::DomTreeNode* parent = dominators_.getNode(block)->getIDom();
    return parent ? parent->getBlock() : nullptr;
}

std::vector<Block> ControlFlow::entrances(Block block) const {
    std::vector<Block> result;
    for (const Block from : llvm::predecessors(block)) {
        if (!dominators_.dominates(block, from) && !llvm::is_contained(result, from)) {
            result.push_back(from);
        }
    }
    // LLVM lists the newest first, and conditions are simpler in the order of the source.
    std::ranges::reverse(result);
    return result;
}

std::uint32_t ControlFlow::number(const llvm::Loop& loop) const {
    return numbers_.lookup(&loop);
}

const llvm::Loop* ControlFlow::loop_around(Block block) const {
    return loop_info_.getLoopFor(block);
}

bool ControlFlow::is_header(Block block) const {
    return loop_info_.isLoopHeader(block);
}

std::vector<Block> ControlFlow::tests(const llvm::Loop& loop) const {
    Block last = nullptr;
    for (const Block from : llvm::predecessors(loop.getHeader())) {
        if (!loop.contains(from)) continue;
        last = last ? dominators_.findNearestCommonDominator(last, from) : from;
    }

    std::vector<Block> result;
    for (Block block = last; block && loop.contains(block); block = dominator(block)) {
        if (loop_around(block) == &loop && loop.isLoopExiting(block)) result.push_back(block);
    }
    std::ranges::reverse(result);
    return result;
}

bool ControlFlow::is_simple(const llvm::Loop& loop) {
    const Block header = loop.getHeader();
    return loop.getExitingBlock() == header && llvm::isa<llvm::BranchInst>(header->getTerminator());
}

// Post-dominance would not do: the block that holds a loop's only `break` post-dominates the whole
// body, though an iteration can go round it.
bool ControlFlow::follows_dominator(Block block) const {
    const llvm::SmallPtrSet<Block, 1> target{block};
    const llvm::Loop* left = nullptr;
    for (const llvm::Loop* loop = loop_around(dominator(block)); loop && !loop->contains(block);
         loop = loop->getParentLoop()) {
        left = loop;
    }
    return left ? must_reach(left->getHeader(), target, /*start_may_repeat=*/true)
                : must_reach(dominator(block), target);
}

bool ControlFlow::must_reach(Block start, const llvm::SmallPtrSetImpl<Block>& targets) const {
    return must_reach(start, targets, /*start_may_repeat=*/false);
}

bool ControlFlow::must_reach(Block start, const llvm::SmallPtrSetImpl<Block>& targets,
                             bool start_may_repeat) const {
    llvm::SmallPtrSet<Block, 32> seen{start};
    std::vector<Block> pending{start};
    while (!pending.empty()) {
        const Block block = pending.back();
        pending.pop_back();
        if (llvm::succ_empty(block)) return false;
        for (const Block next : llvm::successors(block)) {
            if (targets.contains(next)) continue;
            if (next == start ? !start_may_repeat : !dominators_.dominates(start, next)) {
                return false;
            }
            if (seen.insert(next).second) pending.push_back(next);
        }
    }
    return true;
}

}  // namespace yoke::analyser
