// A compiler may fuse a product with a sum, and skip a rounding. Whether it does turns on whether
// the two are in one block, and on what else uses the product. Both can change when a kernel is
// inlined beside others, or in a loop. The library prevents that by hiding the kernel's arguments,
// so each product must depend on one.

#include "folding.hpp"

#include <algorithm>
#include <set>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "casts.hpp"
#include "ir.hpp"

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
using Blocks = llvm::SmallPtrSet<Block, 16>;

/// What a value depends on. Each kind may also depend on those before it.
enum class Source : std::uint8_t { constants, ids, arguments };

bool is_float(const Value* value) {
    return value->getType()->isFPOrFPVectorTy();
}

bool calls(const Value& value, std::string_view prefix) {
    const auto builtin = called_builtin(value);
    return builtin && builtin->name.starts_with(prefix);
}

/// Clang's form of `a * b + c`.
bool is_multiply_add(const Value& value) {
    const auto* call = dyn_cast<llvm::IntrinsicInst>(&value);
    return call && call->getIntrinsicID() == llvm::Intrinsic::fmuladd;
}

bool moves_lanes(const Value& value) {
    return isa<llvm::InsertElementInst, llvm::ExtractElementInst, llvm::ShuffleVectorInst>(value);
}

bool computes_with_floats(const Instruction& instruction) {
    if (isa<llvm::LoadInst, llvm::StoreInst, llvm::PHINode, llvm::SelectInst>(instruction) ||
        moves_lanes(instruction) || calls(instruction, "vload") || calls(instruction, "vstore")) {
        return false;
    }
    return is_float(&instruction) || llvm::any_of(instruction.operand_values(), is_float);
}

/// A built-in's code is not analysed, and may hold both products and sums.
bool is_float_builtin(const Instruction& instruction) {
    return isa<llvm::CallInst>(instruction) && computes_with_floats(instruction) &&
           !is_multiply_add(instruction) && !calls(instruction, "convert_");
}

/// A division by a constant may become one.
bool is_product(const Value& value) {
    const auto* instruction = dyn_cast<Instruction>(&value);
    return instruction && (instruction->getOpcode() == Instruction::FMul ||
                           instruction->getOpcode() == Instruction::FDiv);
}

bool multiplies(const Instruction& instruction) {
    return is_product(instruction) || is_multiply_add(instruction) || is_float_builtin(instruction);
}

bool cannot_fuse(const llvm::Use& use) {
    const Value& user = *use.getUser();
    return is_product(user) || (is_multiply_add(user) && use.getOperandNo() < 2) ||
           isa<llvm::StoreInst, llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst>(user);
}

/// Null if the block has one way out.
const Value* condition_of(Block block) {
    const Instruction* end = block->getTerminator();
    return end->getNumSuccessors() > 1 ? end->getOperand(0) : nullptr;
}

/// The blocks that may run after any of these has ended.
Blocks after(const Blocks& starts) {
    Blocks reached;
    std::vector<Block> pending(starts.begin(), starts.end());
    while (!pending.empty()) {
        const Block block = pending.back();
        pending.pop_back();
        for (const Block next : llvm::successors(block)) {
            if (reached.insert(next).second) pending.push_back(next);
        }
    }
    return reached;
}

bool touches_after_write(std::span<const Site> sites) {
    llvm::DenseMap<Block, const Instruction*> first_writes;
    Blocks writing;
    for (const Site& site : sites) {
        if (!site.access.writes) continue;
        first_writes.try_emplace(site.instruction->getParent(), site.instruction);
        writing.insert(site.instruction->getParent());
    }
    const Blocks later = after(writing);
    return std::ranges::any_of(sites, [&](const Site& site) {
        const Block block = site.instruction->getParent();
        const Instruction* write = first_writes.lookup(block);
        return later.contains(block) || (write && write->comesBefore(site.instruction));
    });
}

bool moves_computed_lanes(const Instruction& instruction) {
    return moves_lanes(instruction) &&
           llvm::any_of(instruction.operand_values(), [](const Value* operand) {
               return is_float(operand) && isa<Instruction>(operand) &&
                      !isa<llvm::LoadInst>(operand) && !moves_lanes(*operand);
           });
}

class FoldAnalysis {
public:
    FoldAnalysis(const ControlFlow& flow, Pointers& pointers) : flow_(flow), pointers_(pointers) {
        // A loop's header sees later values, so this goes round until nothing changes.
        for (bool changed = true; changed;) {
            changed = false;
            for (const Block block : flow.blocks()) {
                for (const Instruction& instruction : *block) {
                    const Source source = derive(instruction);
                    if (source <= source_of(&instruction)) continue;
                    sources_[&instruction] = source;
                    changed = true;
                }
            }
        }
    }

    detail::Folding conclude(std::span<const Site> sites) && {
        Blocks multiplying;
        for (const Block block : flow_.blocks()) {
            for (const Instruction& instruction : *block) {
                visit(instruction);
                if (multiplies(instruction)) multiplying.insert(block);
            }
        }
        // A branch whose way is known from outside would no longer part a product from a sum.
        const Blocks later = after(multiplying);
        for (const Block block : flow_.blocks()) {
            const Value* condition = condition_of(block);
            if (!condition || (!multiplying.contains(block) && !later.contains(block))) continue;
            hide_sources_of(condition);
            if (source_of(condition) == Source::ids)
                forbid_folding(*block->getTerminator(),
                               "a branch on ids alone amid float arithmetic");
        }
        folding_.hidden.assign(hidden_.begin(), hidden_.end());
        folding_.hides_aliasing =
            folding_.floats && (folding_.hides_aliasing || touches_after_write(sites));
        return std::move(folding_);
    }

private:
    [[nodiscard]] Source source_of(const Value* value) const {
        return isa<llvm::Argument>(value) ? Source::arguments : sources_.lookup(value);
    }

    template <class Values>
    [[nodiscard]] Source latest_of(const Values& values) const {
        Source latest = Source::constants;
        for (const Value* value : values) latest = std::max(latest, source_of(value));
        return latest;
    }

    /// What decides which value a phi takes, if it is not a loop's.
    [[nodiscard]] const Value* chooser_of(const llvm::PHINode& phi) const {
        const Block block = phi.getParent();
        return flow_.is_header(block) ? nullptr : condition_of(flow_.dominator(block));
    }

    [[nodiscard]] Source derive(const Instruction& instruction) const {
        // Nothing is known of what a private array holds.
        if (isa<llvm::AllocaInst>(instruction) || calls(instruction, "get_")) return Source::ids;
        const Value* chooser = nullptr;
        if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) chooser = chooser_of(*phi);
        if (isa<llvm::SelectInst>(instruction)) chooser = instruction.getOperand(0);
        if (!chooser) return latest_of(instruction.operand_values());

        if (source_of(chooser) == Source::arguments) return Source::arguments;
        const auto choices = llvm::drop_begin(instruction.operand_values(),
                                              isa<llvm::SelectInst>(instruction) ? 1 : 0);
        const auto is_hidden = [&](const Value* v) { return source_of(v) == Source::arguments; };
        if (llvm::all_of(choices, is_hidden)) return Source::arguments;
        return std::min(Source::ids, std::max(source_of(chooser), latest_of(choices)));
    }

    void visit(const Instruction& instruction) {
        const auto* call = dyn_cast<llvm::CallInst>(&instruction);
        if (call && !called_builtin(*call) && !isa<llvm::IntrinsicInst>(call))
            forbid_folding(instruction,
                           "a call of " + call->getCalledFunction()->getName().str() + "()");
        if (isa<llvm::FPMathOperator>(instruction) && instruction.getFastMathFlags().allowReassoc())
            forbid_folding(instruction, "float arithmetic that may be reordered");
        if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
            if (is_float(store->getValueOperand()) &&
                pointers_.origins(*store->getPointerOperand()).arrays.empty()) {
                forbid_folding(instruction, "floats in a private array");
            }
        }
        if (reinterprets_layout(instruction))
            forbid_folding(instruction, "a pointer cast to or from a struct or a 3-vector");
        folding_.hides_aliasing |= moves_computed_lanes(instruction);
        if (!computes_with_floats(instruction)) return;

        folding_.floats = true;
        hide_sources_of(&instruction);
        if (could_be_shared(instruction))
            forbid_folding(instruction, "a float product of ids alone");
    }

    /// Whether another step could compute the same product, and so keep it from being fused.
    [[nodiscard]] bool could_be_shared(const Instruction& instruction) const {
        if (is_multiply_add(instruction)) {
            return std::max(source_of(instruction.getOperand(0)),
                            source_of(instruction.getOperand(1))) == Source::ids;
        }
        if (source_of(&instruction) != Source::ids) return false;
        return is_float_builtin(instruction) ||
               (is_product(instruction) && !llvm::all_of(instruction.uses(), cannot_fuse));
    }

    void hide_sources_of(const Value* start) {
        std::vector<const Value*> pending{start};
        while (!pending.empty()) {
            const Value* value = pending.back();
            pending.pop_back();
            if (!seen_.insert(value).second) continue;
            if (const auto* argument = dyn_cast<llvm::Argument>(value))
                hidden_.insert(argument->getArgNo());
            const auto* instruction = dyn_cast<Instruction>(value);
            if (!instruction) continue;

            // What is read from an array is hidden with the array, whatever its index.
            if (value->getType()->isPointerTy() && pointers_.origins(*value).only_array()) {
                hidden_.insert(*pointers_.origins(*value).only_array());
                continue;
            }
            llvm::append_range(pending, instruction->operand_values());
            const auto* phi = dyn_cast<llvm::PHINode>(value);
            if (phi && chooser_of(*phi)) pending.push_back(chooser_of(*phi));
        }
    }

    void forbid_folding(const Instruction& instruction, const std::string& what) {
        if (!folding_.unfoldable_reason.empty()) return;
        const Place place = place_of(instruction);
        folding_.unfoldable_reason = what + " at " + place.file + ":" + std::to_string(place.line);
    }

    const ControlFlow& flow_;
    Pointers& pointers_;
    llvm::DenseMap<const Value*, Source> sources_;
    llvm::SmallPtrSet<const Value*, 32> seen_;
    std::set<std::uint32_t> hidden_;
    detail::Folding folding_;
};

}  // namespace

detail::Folding folding_of(const ControlFlow& flow, Pointers& pointers,
                           std::span<const Site> sites) {
    return FoldAnalysis(flow, pointers).conclude(sites);
}

}  // namespace yoke::analyser
