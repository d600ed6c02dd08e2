#include "memory_needs.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>
#include <vector>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "effects.hpp"
#include "ir.hpp"

namespace yoke::analyser {
namespace {

using detail::buffer_alignment;
using detail::MemoryNeeds;

/// A compiler keeps smaller variables in registers.
constexpr std::uint64_t min_array_bytes = 128;
/// Past any stack, and far from overflowing.
constexpr std::uint64_t max_private_bytes = std::uint64_t{1} << 50;

bool may_point_into_array(const llvm::Value& value) {
    constexpr unsigned private_space = 0;
    constexpr unsigned local_space = 3;
    if (!value.getType()->isPointerTy()) return false;
    const unsigned space = value.getType()->getPointerAddressSpace();
    return space != private_space && space != local_space && !llvm::isa<llvm::Constant>(value);
}

/// For a call of a function that has no body.
std::uint64_t alignment_in_call(const llvm::CallBase& call, const llvm::Use& pointer) {
    if (llvm::isa<llvm::MemIntrinsic>(call))
        return call.getParamAlign(pointer.getOperandNo()).valueOrOne().value();
    const std::optional<Builtin> builtin = called_builtin(call);
    const std::optional<Effect> effect = builtin ? effect_through(pointer) : std::nullopt;
    if (!effect) return buffer_alignment;
    // vloadN and vstoreN need only the alignment of a lane.
    const bool is_by_lane =
        effect->index != nullptr && builtin->name.find("a_half") == std::string_view::npos;
    if (!is_by_lane) return std::bit_ceil(effect->size);
    return effect->scalar == Scalar::opaque ? 1 : ElementType::of(effect->scalar).size;
}

std::uint64_t alignment_through(const llvm::Use& pointer) {
    const llvm::User* const user = pointer.getUser();
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) return load->getAlign().value();
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
        return pointer.getOperandNo() == llvm::StoreInst::getPointerOperandIndex()
                   ? store->getAlign().value()
                   : 1;
    if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(user))
        return update->getAlign().value();
    if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(user))
        return exchange->getAlign().value();
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) {
        const llvm::Function* const callee = call->getCalledFunction();
        return callee != nullptr && !callee->isDeclaration() ? 1
                                                             : alignment_in_call(*call, pointer);
    }
    // An address that is used as a number shows its low bits. A difference of two does not.
    const auto is_difference = [](const llvm::User* of_number) {
        const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(of_number);
        return operation != nullptr && operation->getOpcode() == llvm::Instruction::Sub &&
               llvm::all_of(operation->operands(), [](const llvm::Use& operand) {
                   return llvm::isa<llvm::PtrToIntInst>(operand.get());
               });
    };
    return llvm::isa<llvm::PtrToIntInst>(user) && !llvm::all_of(user->users(), is_difference)
               ? buffer_alignment
               : 1;
}

/// What a function needs itself, and a callee for each of its calls.
struct FunctionNeeds {
    MemoryNeeds needs;
    std::vector<const llvm::Function*> calls;
};

FunctionNeeds own_needs_of(const llvm::Function& function) {
    FunctionNeeds own;
    std::uint64_t& alignment = own.needs.alignment;
    std::uint64_t& copied = own.needs.copied_bytes;
    const llvm::DataLayout& layout = function.getParent()->getDataLayout();
    for (const llvm::Argument& argument : function.args()) {
        if (argument.hasByValAttr() && function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL)
            copied = std::max<std::uint64_t>(copied,
                                             layout.getTypeAllocSize(argument.getParamByValType()));
        if (may_point_into_array(argument))
            alignment = std::max(alignment, argument.getParamAlign().valueOrOne().value());
    }
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        for (const llvm::Use& operand : instruction.operands()) {
            if (may_point_into_array(*operand))
                alignment = std::max(alignment, alignment_through(operand));
        }
        if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
            const std::uint64_t bytes = layout.getTypeAllocSize(variable->getAllocatedType());
            if (bytes > min_array_bytes)
                own.needs.private_bytes =
                    std::min(own.needs.private_bytes + bytes, max_private_bytes);
        } else if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
            const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
            if (length != nullptr && may_point_into_array(*copy->getRawSource()))
                copied = std::max(copied, length->getZExtValue());
        } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
            const llvm::Function* const callee = call->getCalledFunction();
            if (callee != nullptr && !callee->isDeclaration()) own.calls.push_back(callee);
        }
    }
    return own;
}

}  // namespace

/// Drivers inline every call, so a callee's arrays count once for each. The walk keeps its own
/// stack, as calls may nest to any depth.
MemoryNeeds memory_needs_of(const llvm::Function& kernel) {
    std::map<const llvm::Function*, FunctionNeeds> functions{{&kernel, own_needs_of(kernel)}};
    for (std::vector<const llvm::Function*> path{&kernel}; !path.empty();) {
        FunctionNeeds& caller = functions[path.back()];
        if (caller.calls.empty()) {
            path.pop_back();
            continue;
        }
        const auto [callee, is_new] = functions.try_emplace(caller.calls.back());
        if (is_new) {
            callee->second = own_needs_of(*callee->first);
            path.push_back(callee->first);
            continue;
        }
        const MemoryNeeds called = callee->second.needs;
        caller.needs = {
            std::max(caller.needs.alignment, called.alignment),
            std::max(caller.needs.copied_bytes, called.copied_bytes),
            std::min(caller.needs.private_bytes + called.private_bytes, max_private_bytes)};
        caller.calls.pop_back();
    }
    return functions[&kernel].needs;
}

}  // namespace yoke::analyser
