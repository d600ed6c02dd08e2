#pragma once

#include <cstdint>
#include <vector>

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace yoke::analyser {

using Block = const llvm::BasicBlock*;

/// The shape of a flattened kernel: its dominators and its loops.
class ControlFlow {
public:
    /// Throws Unsupported if a loop has more than one way in.
    explicit ControlFlow(llvm::Function& kernel);

    /// Each block comes after all that lead to it, other than by repeating a loop.
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
    [[nodiscard]] const llvm::DominatorTree& dominators() const { return dominators_; }
    /// The nearest one; null for the entry.
    [[nodiscard]] Block dominator(Block block) const;
    /// A block's distinct predecessors, less those from which it is repeated as a loop's header.
    [[nodiscard]] std::vector<Block> entrances(Block block) const;

    /// Parents first. A loop's number is its position here.
    [[nodiscard]] const std::vector<const llvm::Loop*>& loops() const { return loops_; }
    [[nodiscard]] std::uint32_t number(const llvm::Loop& loop) const;
    /// The innermost, or null.
    [[nodiscard]] const llvm::Loop* loop_around(Block block) const;
    [[nodiscard]] bool is_header(Block block) const;
    /// The loop's own blocks that can leave it and that every repeat goes through, in order.
    [[nodiscard]] std::vector<Block> tests(const llvm::Loop& loop) const;
    /// Whether its one way out is a branch that ends its header.
    [[nodiscard]] static bool is_simple(const llvm::Loop& loop);

    /// Whether a block runs whenever its dominator does, and before any loop around it repeats.
    [[nodiscard]] bool follows_dominator(Block block) const;
    /// Whether every path on from `start`, which dominates the targets, meets one of them before
    /// any loop around `start` repeats.
    [[nodiscard]] bool must_reach(Block start, const llvm::SmallPtrSetImpl<Block>& targets) const;

    /// Whether there is an `unreachable` or a loop with no way out. A driver's compiler may make
    /// anything of the paths to those.
    [[nodiscard]] bool has_dead_end() const { return has_dead_end_; }

private:
    [[nodiscard]] bool must_reach(Block start, const llvm::SmallPtrSetImpl<Block>& targets,
                                  bool start_may_repeat) const;

    llvm::DominatorTree dominators_;
    llvm::LoopInfo loop_info_;
    std::vector<Block> blocks_;
    std::vector<const llvm::Loop*> loops_;
    llvm::DenseMap<const llvm::Loop*, std::uint32_t> numbers_;
    bool has_dead_end_ = false;
};

}  // namespace yoke::analyser
