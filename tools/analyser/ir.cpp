#include "ir.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;

std::optional<unsigned> constant_lane(const llvm::Value* index, const llvm::Type& vector) {
    const auto* constant = dyn_cast<llvm::ConstantInt>(index);
    if (!constant || constant->uge(lane_count(vector))) return std::nullopt;
    return static_cast<unsigned>(constant->getZExtValue());
}

std::optional<Lane> moved_from(const Lane& lane) {
    if (const auto* extract = dyn_cast<llvm::ExtractElementInst>(lane.value)) {
        const llvm::Value* vector = extract->getVectorOperand();
        const auto index = constant_lane(extract->getIndexOperand(), *vector->getType());
        if (index) return Lane{vector, *index};
    } else if (const auto* insert = dyn_cast<llvm::InsertElementInst>(lane.value)) {
        const auto index = constant_lane(insert->getOperand(2), *insert->getType());
        if (index) return lane.operand(*index == lane.index ? 1 : 0);
    } else if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(lane.value)) {
        const unsigned count = lane_count(*shuffle->getOperand(0)->getType());
        const int index = shuffle->getMaskValue(lane.index);
        if (index >= 0) return Lane{shuffle->getOperand(index / count), index % count};
    }
    return std::nullopt;
}

/// Empty unless the value is a kernel's parameter.
llvm::StringRef parameter_type(const llvm::Value& value) {
    const auto* parameter = dyn_cast<llvm::Argument>(&value);
    const llvm::MDNode* types =
        parameter ? parameter->getParent()->getMetadata("kernel_arg_base_type") : nullptr;
    if (!types || parameter->getArgNo() >= types->getNumOperands()) return {};
    return llvm::cast<llvm::MDString>(types->getOperand(parameter->getArgNo()))->getString();
}

}  // namespace

Place place_of(const llvm::Function& function) {
    const llvm::DISubprogram* subprogram = function.getSubprogram();
    if (!subprogram) return {"<source>", 0};
    return {subprogram->getFilename().str(), subprogram->getLine()};
}

Place place_of(const llvm::Instruction& instruction) {
    const llvm::DILocation* location = instruction.getDebugLoc();
    if (!location || location->getLine() == 0) return place_of(*instruction.getFunction());
    return {location->getFilename().str(), location->getLine()};
}

Unsupported::Unsupported(const Place& place, const std::string& why)
    : std::runtime_error(place.file + ":" + std::to_string(place.line) + ": " + why) {}

std::optional<Builtin> called_builtin(const llvm::Value& value) {
    const auto* call = dyn_cast<llvm::CallInst>(&value);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration()) return std::nullopt;
    return demangle(callee->getName());
}

unsigned image_axes(const llvm::Value& value) {
    const llvm::StringRef type = parameter_type(value);
    if (type == "image1d_t" || type == "image1d_buffer_t") return 1;
    if (type == "image1d_array_t" || type == "image2d_t") return 2;
    return type == "image2d_array_t" || type == "image3d_t" ? 3 : 0;
}

bool is_sampler_parameter(const llvm::Value& value) {
    return parameter_type(value) == "sampler_t";
}

unsigned lane_count(const llvm::Type& type) {
    const auto* vector = dyn_cast<llvm::FixedVectorType>(&type);
    return vector ? vector->getNumElements() : 1;
}

unsigned node_bits(const llvm::Type& type) {
    if (type.isPointerTy()) return 64;
    return type.isIntOrIntVectorTy() && type.getScalarSizeInBits() <= 64
               ? type.getScalarSizeInBits()
               : 0;
}

Lane Lane::operand(unsigned number) const {
    const llvm::Value* operand = llvm::cast<llvm::User>(value)->getOperand(number);
    return {operand, operand->getType()->isVectorTy() ? index : 0};
}

Lane Lane::source() const {
    Lane lane = *this;
    while (const auto earlier = moved_from(lane)) lane = *earlier;
    return lane;
}

}  // namespace yoke::analyser
