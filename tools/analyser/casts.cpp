#include "casts.hpp"

#include <set>
#include <string>
#include <vector>

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Metadata.h>

#include "ir.hpp"
#include "pointers.hpp"

namespace yoke::analyser {
namespace {

// A layout is a struct's name, or one of these.
constexpr const char* three_lanes = "<3>";
constexpr const char* unpadded = "";

std::string layout_name(const llvm::Type& type) {
    if (type.isArrayTy()) return layout_name(*type.getArrayElementType());
    if (const auto* record = llvm::dyn_cast<llvm::StructType>(&type))
        return record->hasName() ? record->getName().split('.').second.str() : "?";
    return lane_count(type) == 3 ? three_lanes : unpadded;
}

/// From a type such as "struct Body*", or "int __attribute__((ext_vector_type(3)))*".
std::string declared_layout(const llvm::Argument& parameter) {
    const llvm::Function& kernel = *parameter.getParent();
    const llvm::MDNode* const types = kernel.getMetadata("kernel_arg_base_type");
    if (!types) return "?";
    llvm::StringRef name =
        llvm::cast<llvm::MDString>(types->getOperand(parameter.getArgNo()))->getString().rtrim('*');
    if (name.contains("ext_vector_type(3)")) return three_lanes;
    if (name.consume_front("struct ") || name.consume_front("union ")) return name.str();
    // A typedef of a struct with no tag has just its own name.
    for (const char* kind : {"struct.", "union."}) {
        if (llvm::StructType::getTypeByName(kernel.getContext(), kind + name.str()))
            return name.str();
    }
    return unpadded;
}

/// SROA reaches the fields of a struct that was copied whole by their offsets in bytes.
bool steps_by_bytes(const llvm::GetElementPtrInst& step) {
    return step.getSourceElementType()->isIntegerTy(8) && step.hasAllConstantIndices();
}

/// What a pointer was made to point to, for each array that it may come from.
std::set<std::string> layouts_at(const llvm::Value& pointer) {
    std::set<std::string> layouts;
    std::set<const llvm::Value*> seen;
    for (std::vector pending{&pointer}; !pending.empty();) {
        const llvm::Value* const value = pending.back();
        pending.pop_back();
        if (!value->getType()->isPointerTy() || !seen.insert(value).second) continue;
        const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(value);
        if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(value))
            layouts.insert(declared_layout(*parameter));
        else if (step && !steps_by_bytes(*step))
            layouts.insert(layout_name(*step->getResultElementType()));
        else if (const auto* user = llvm::dyn_cast<llvm::User>(value);
                 user && derives_pointer(*value))
            pending.insert(pending.end(), user->value_op_begin(), user->value_op_end());
    }
    return layouts;
}

/// Clang loads and stores a 3-vector as four lanes, with a shuffle.
bool moves_three_lanes(const llvm::Instruction& access) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
        const llvm::Value& value = *store->getValueOperand();
        const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&value);
        return lane_count(*value.getType()) == 3 ||
               (shuffle && lane_count(*value.getType()) == 4 && shuffle->getMaskValue(3) < 0);
    }
    const auto takes_three = [](const llvm::User* user) {
        return lane_count(*user->getType()) == 3;
    };
    return takes_three(&access) || llvm::all_of(access.users(), takes_three);
}

}  // namespace

bool reinterprets_layout(const llvm::Instruction& instruction) {
    const llvm::Value* const pointer = llvm::getPointerOperand(&instruction);
    if (!pointer || pointer->getType()->getPointerAddressSpace() != global_space) return false;
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    return llvm::any_of(layouts_at(*pointer), [&](const std::string& layout) {
        if (step)
            return !steps_by_bytes(*step) && layout != layout_name(*step->getSourceElementType());
        if (layout == three_lanes) return !moves_three_lanes(instruction);
        return layout == unpadded && llvm::isa<llvm::StoreInst>(instruction) &&
               moves_three_lanes(instruction);
    });
}

}  // namespace yoke::analyser
