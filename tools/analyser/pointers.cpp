#include "pointers.hpp"

#include <algorithm>

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "ir.hpp"

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::isa;

bool only_reads(const llvm::Use& use) {
    if (const auto* copy = dyn_cast<llvm::MemTransferInst>(use.getUser())) {
        return &use == &copy->getRawSourceUse();
    }
    return isa<llvm::LoadInst>(use.getUser());
}

bool is_only_read(const llvm::Argument& parameter) {
    llvm::SmallPtrSet<const llvm::Value*, 16> seen;
    std::vector<const llvm::Value*> pending{&parameter};
    while (!pending.empty()) {
        const llvm::Value* pointer = pending.back();
        pending.pop_back();
        for (const llvm::Use& use : pointer->uses()) {
            if (derives_pointer(*use.getUser())) {
                if (seen.insert(use.getUser()).second) pending.push_back(use.getUser());
            } else if (!only_reads(use)) {
                return false;
            }
        }
    }
    return true;
}

Origins trace(const llvm::Value& pointer) {
    Origins origins;
    llvm::SmallPtrSet<const llvm::Value*, 16> seen{&pointer};
    std::vector<const llvm::Value*> pending{&pointer};
    while (!pending.empty()) {
        const llvm::Value* value = pending.back();
        pending.pop_back();
        if (derives_pointer(*value)) {
            for (const llvm::Value* from : llvm::cast<llvm::User>(value)->operand_values()) {
                if (from->getType()->isPointerTy() && seen.insert(from).second) {
                    pending.push_back(from);
                }
            }
        } else if (is_array(*value)) {
            origins.arrays.push_back(llvm::cast<llvm::Argument>(value)->getArgNo());
        } else if (isa<llvm::Argument, llvm::AllocaInst, llvm::Constant>(value)) {
            origins.elsewhere = true;
        } else {
            origins.untraced = true;
        }
    }
    std::ranges::sort(origins.arrays);
    return origins;
}

}  // namespace

std::optional<unsigned> Origins::only_array() const {
    if (arrays.size() != 1 || elsewhere || untraced) return std::nullopt;
    return arrays.front();
}

Pointers::Pointers(const llvm::Function& kernel) {
    for (const llvm::Argument& parameter : kernel.args()) {
        if (parameter.hasByValAttr() && is_only_read(parameter)) {
            unwritten_structs_.push_back(&parameter);
        }
    }
}

const Origins& Pointers::origins(const llvm::Value& pointer) {
    const auto [entry, is_new] = origins_.try_emplace(&pointer);
    if (is_new) entry->second = trace(pointer);
    return entry->second;
}

bool Pointers::within_one_array(const llvm::ICmpInst& comparison) {
    const auto array = origins(*comparison.getOperand(0)).only_array();
    return array && array == origins(*comparison.getOperand(1)).only_array();
}

std::optional<Field> Pointers::field(const llvm::LoadInst& load) const {
    const llvm::DataLayout& layout = load.getModule()->getDataLayout();
    llvm::APInt offset(64, 0);
    const auto* parameter =
        dyn_cast<llvm::Argument>(load.getPointerOperand()->stripAndAccumulateConstantOffsets(
            layout, offset, /*AllowNonInbounds=*/true));
    if (!llvm::is_contained(unwritten_structs_, parameter)) return std::nullopt;

    const std::uint64_t size = layout.getTypeAllocSize(parameter->getParamByValType());
    const std::uint64_t loaded = layout.getTypeStoreSize(load.getType());
    if (loaded > size || offset.ugt(size - loaded)) return std::nullopt;
    return Field{parameter->getArgNo(), static_cast<std::uint32_t>(offset.getZExtValue())};
}

bool is_array(const llvm::Value& value) {
    const auto* parameter = dyn_cast<llvm::Argument>(&value);
    if (!parameter || !parameter->getType()->isPointerTy()) return false;
    const unsigned space = parameter->getType()->getPointerAddressSpace();
    return (space == global_space || space == constant_space) && image_axes(value) == 0 &&
           !is_sampler_parameter(value);
}

bool derives_pointer(const llvm::Value& value) {
    return value.getType()->isPointerTy() &&
           isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst>(
               value);
}

}  // namespace yoke::analyser
