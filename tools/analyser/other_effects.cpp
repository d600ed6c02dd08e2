#include "other_effects.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <llvm/IR/IntrinsicInst.h>

#include "effects.hpp"
#include "images.hpp"
#include "ir.hpp"

namespace yoke::analyser {
namespace {

/// The starts of the names of built-ins that change nothing outside their work-group.
constexpr auto group_builtins = std::to_array<std::string_view>({
    "atomic_work_item_fence",
    "barrier",
    "get_",
    "mem_fence",
    "read_image",
    "read_mem_fence",
    "sub_group_",
    "work_group_",
    "write_mem_fence",
});

bool stays_in_group(const llvm::CallInst& call) {
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
        return intrinsic->isAssumeLikeIntrinsic() || !intrinsic->mayHaveSideEffects();
    const auto builtin = called_builtin(call);
    if (!builtin) return call.getCalledFunction()->getName() == "__translate_sampler_initializer";
    const auto starts_name = [&](std::string_view start) {
        return builtin->name.starts_with(start);
    };
    return call.onlyReadsMemory() || std::ranges::any_of(group_builtins, starts_name);
}

/// Whether it writes only through pointers into parameters, private memory or local memory.
bool writes_are_traced(const llvm::Instruction& instruction, Pointers& pointers) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    bool has_pointer = false;
    for (const llvm::Use& operand : call ? call->args() : instruction.operands()) {
        if (!operand->getType()->isPointerTy()) continue;
        const auto effect = effect_through(operand);
        if (!effect) return false;
        has_pointer = true;
        if (!effect->writes) continue;
        const Origins& origins = pointers.origins(*operand);
        const bool is_global = operand->getType()->getPointerAddressSpace() == global_space;
        if (origins.untraced || (is_global && origins.elsewhere)) return false;
    }
    return has_pointer;
}

bool has_other_effect(const llvm::Instruction& instruction, Pointers& pointers) {
    if (llvm::isa<llvm::UnreachableInst>(instruction)) return true;
    if (is_image_builtin(instruction)) return false;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call ? stays_in_group(*call) : !instruction.mayWriteToMemory()) return false;
    return !writes_are_traced(instruction, pointers);
}

}  // namespace

bool has_other_effects(const ControlFlow& flow, Pointers& pointers) {
    return llvm::any_of(flow.blocks(), [&](Block block) {
        return llvm::any_of(*block, [&](const llvm::Instruction& instruction) {
            return has_other_effect(instruction, pointers);
        });
    });
}

}  // namespace yoke::analyser
