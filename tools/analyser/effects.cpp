#include "effects.hpp"

#include <map>
#include <string_view>

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "ir.hpp"

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr Effect harmless;

Effect transfer(bool writes, std::uint64_t size, bool complete = true) {
    return {.reads = !writes,
            .writes = writes,
            .size = static_cast<std::uint32_t>(size),
            .complete = complete};
}

std::uint64_t stored_size(const llvm::Instruction& instruction, llvm::Type* type) {
    return instruction.getModule()->getDataLayout().getTypeStoreSize(type);
}

Scalar scalar_of(const llvm::Type& type) {
    const llvm::Type& lane = *type.getScalarType();
    if (lane.isHalfTy()) return Scalar::f16;
    if (lane.isFloatTy()) return Scalar::f32;
    if (lane.isDoubleTy()) return Scalar::f64;
    if (lane.isIntegerTy(16)) return Scalar::u16;
    if (lane.isIntegerTy(32)) return Scalar::u32;
    return lane.isIntegerTy(64) ? Scalar::u64 : Scalar::opaque;
}

Effect of_type(Effect effect, Scalar scalar) {
    effect.scalar = scalar;
    return effect;
}

/// A compiler may leave out the undefined part of a store, such as the padding of a float3.
bool is_defined(const llvm::Value& value) {
    for (unsigned index = 0; index < lane_count(*value.getType()); ++index) {
        const Lane lane = Lane{&value, index}.source();
        const llvm::Value* source = lane.value;
        if (const auto* constant = dyn_cast<llvm::ConstantVector>(source)) {
            source = constant->getOperand(lane.index);
        }
        // A shuffle is its own source only where its mask is undefined.
        if (isa<llvm::UndefValue, llvm::ShuffleVectorInst>(source)) return false;
    }
    return true;
}

/// SROA leaves a struct's padding in a variable that nothing writes.
bool copies_padding(const llvm::MemIntrinsic& call) {
    const auto* copy = dyn_cast<llvm::MemTransferInst>(&call);
    return copy && isa<llvm::AllocaInst>(copy->getSource()) && copy->getSource()->hasOneUse();
}

Effect bulk_effect(const llvm::MemIntrinsic& call, bool writes) {
    const auto* length = dyn_cast<llvm::ConstantInt>(call.getLength());
    if (length && length->isZero()) return harmless;
    if (length && length->getValue().isIntN(32)) {
        return transfer(writes, length->getZExtValue(), !copies_padding(call));
    }
    Effect effect = transfer(writes, 1);
    effect.count = call.getLength();
    return effect;
}

/// vloadN(index, p) and vstoreN(data, index, p), with their forms for halves.
std::optional<Effect> vector_effect(const llvm::CallInst& call, std::string_view name) {
    const bool writes = take(name, "vstore");
    if (!writes && !take(name, "vload")) return std::nullopt;
    if (call.arg_size() != (writes ? 3 : 2)) return std::nullopt;
    const bool aligned = take(name, "a");
    const bool halves = take(name, "_half");
    const unsigned lanes = take_number(name).value_or(1);
    if (!name.empty() && !name.starts_with("_rt")) return std::nullopt;

    llvm::Type* data = writes ? call.getArgOperand(0)->getType() : call.getType();
    const std::uint64_t lane_size = halves ? 2 : stored_size(call, data->getScalarType());
    const bool padded = aligned && lanes == 3;
    Effect effect = transfer(writes, lane_size * (padded ? 4 : lanes), !padded);
    effect.index = call.getArgOperand(writes ? 1 : 0);
    return of_type(effect, halves ? Scalar::f16 : scalar_of(*data));
}

/// Mathematical functions that give a second result through their last argument.
std::optional<Effect> second_result_effect(const Builtin& builtin) {
    const std::string_view name = builtin.name;
    ElementType type = builtin.type;
    if (name == "frexp" || name == "remquo" || name == "lgamma_r") {
        type = ElementType::of(Scalar::i32, type.width);
    } else if (name != "sincos" && name != "fract" && name != "modf") {
        return std::nullopt;
    }
    return of_type(transfer(/*writes=*/true, type.size, type.width != 3), type.scalar);
}

/// The arguments are (to, from, count, event), with a stride before the event if it is strided.
std::optional<Effect> group_copy_effect(const llvm::CallInst& call, const Builtin& builtin,
                                        unsigned operand) {
    const bool strided = builtin.name == "async_work_group_strided_copy";
    if (!strided && builtin.name != "async_work_group_copy") return std::nullopt;
    if (call.arg_size() != (strided ? 5 : 4)) return std::nullopt;
    if (call.getArgOperand(operand)->getType()->getPointerAddressSpace() != global_space) {
        return harmless;
    }
    Effect effect = transfer(operand == 0, builtin.type.size, builtin.type.width != 3);
    effect.count = call.getArgOperand(2);
    if (strided) effect.stride = call.getArgOperand(3);
    return effect;
}

std::optional<Effect> atomic_effect(const llvm::CallInst& call, const Builtin& builtin) {
    static const std::map<std::string_view, Reduction> reductions{
        {"add", Reduction::sum},     {"sub", Reduction::sum},   {"inc", Reduction::sum},
        {"dec", Reduction::sum},     {"min", Reduction::min},   {"max", Reduction::max},
        {"and", Reduction::bit_and}, {"or", Reduction::bit_or}, {"xor", Reduction::bit_xor},
    };
    std::string_view name = builtin.name;
    if (!take(name, "atomic_") && !take(name, "atom_")) return std::nullopt;
    take(name, "fetch_");
    name = name.substr(0, name.find("_explicit"));
    const bool only_stores = name == "store" || name == "init" ||
                             ((name == "xchg" || name == "exchange") && call.use_empty());
    if (only_stores || name == "load")
        return of_type(transfer(only_stores, builtin.type.size), builtin.type.scalar);

    const auto reduction = reductions.find(name);
    const bool combines = reduction != reductions.end();

    // The others include those that may not write, such as cmpxchg.
    Effect effect = transfer(/*writes=*/true, builtin.type.size, /*complete=*/combines);
    effect.reads = true;
    if (combines && builtin.is_integer() && call.use_empty()) {
        effect.reduction = reduction->second;
        effect.scalar = builtin.type.scalar;
    }
    return effect;
}

std::optional<Effect> builtin_effect(const llvm::CallInst& call, const Builtin& builtin,
                                     unsigned operand) {
    if (builtin.name == "prefetch" || builtin.name == "wait_group_events") return harmless;
    if (builtin.type.size == 0) return std::nullopt;
    if (auto effect = vector_effect(call, builtin.name)) return effect;
    if (auto effect = second_result_effect(builtin)) return effect;
    if (auto effect = group_copy_effect(call, builtin, operand)) return effect;
    return atomic_effect(call, builtin);
}

}  // namespace

std::optional<Effect> effect_through(const llvm::Use& pointer) {
    const auto& user = llvm::cast<llvm::Instruction>(*pointer.getUser());
    const unsigned operand = pointer.getOperandNo();
    if (isa<llvm::LoadInst>(user)) {
        return of_type(transfer(/*writes=*/false, stored_size(user, user.getType())),
                       scalar_of(*user.getType()));
    }
    if (const auto* store = dyn_cast<llvm::StoreInst>(&user)) {
        if (operand != llvm::StoreInst::getPointerOperandIndex()) return std::nullopt;
        const llvm::Value& data = *store->getValueOperand();
        return of_type(
            transfer(/*writes=*/true, stored_size(user, data.getType()), is_defined(data)),
            scalar_of(*data.getType()));
    }
    if (const auto* bulk = dyn_cast<llvm::MemIntrinsic>(&user)) {
        return bulk_effect(*bulk, /*writes=*/operand == 0);
    }
    if (const auto builtin = called_builtin(user)) {
        return builtin_effect(llvm::cast<llvm::CallInst>(user), *builtin, operand);
    }
    return std::nullopt;
}

}  // namespace yoke::analyser
