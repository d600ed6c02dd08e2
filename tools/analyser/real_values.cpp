// Floats as Reals, for the coordinates of images.

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <llvm/IR/IntrinsicInst.h>

#include "translator.hpp"

namespace yoke::analyser {
namespace {

using RealOp = Real::Op;

constexpr auto real_builtins = std::to_array<std::pair<std::string_view, RealOp>>({
    {"floor", RealOp::floor},
    {"ceil", RealOp::ceil},
    {"trunc", RealOp::trunc},
    {"round", RealOp::nearest},
    {"rint", RealOp::nearest},
    {"fabs", RealOp::abs},
    {"sin", RealOp::sin},
    {"cos", RealOp::cos},
    {"fmin", RealOp::min},
    {"min", RealOp::min},
    {"fmax", RealOp::max},
    {"max", RealOp::max},
});

std::optional<RealOp> real_op(unsigned opcode) {
    switch (opcode) {
        case llvm::Instruction::FAdd:
            return RealOp::add;
        case llvm::Instruction::FSub:
            return RealOp::sub;
        case llvm::Instruction::FMul:
            return RealOp::mul;
        case llvm::Instruction::FDiv:
            return RealOp::div;
        default:
            return std::nullopt;
    }
}

/// How a conversion such as convert_int_rte rounds.
RealOp rounding_of(std::string_view conversion) {
    if (conversion.ends_with("_rte")) return RealOp::nearest;
    if (conversion.ends_with("_rtp")) return RealOp::ceil;
    return conversion.ends_with("_rtn") ? RealOp::floor : RealOp::trunc;
}

}  // namespace

RealId Translator::real(Lane lane) {
    lane = lane.source();
    if (const auto known = reals_.find(lane); known != reals_.end()) return known->second;
    const Descent descent(*this);
    const llvm::Type& type = *lane.value->getType()->getScalarType();
    // A half is too coarse for the margins that the library leaves.
    if (descent.is_too_deep() || !(type.isFloatTy() || type.isDoubleTy())) return Reals::unknown;
    const RealId id = translate_real(lane);
    return reals_[lane] = id;
}

RealId Translator::real_of_integer(Lane lane, bool is_signed) {
    if (node_bits(*lane.value->getType()) < 2) return Reals::unknown;
    return nodes_.reals.add(
        {is_signed ? RealOp::from_signed : RealOp::from_unsigned, {}, value(lane)});
}

RealId Translator::real_parameter(Field field, Lane lane) {
    const unsigned bits = lane.value->getType()->getScalarSizeInBits();
    const NodeId node =
        nodes_.parameter(bits, field.parameter, field.offset + lane.index * bits / 8);
    return nodes_.reals.add({RealOp::from_bits, {}, node});
}

RealId Translator::translate_real(Lane lane) {
    Reals& reals = nodes_.reals;
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(lane.value))
        return real_parameter({argument->getArgNo(), 0}, lane);
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(lane.value)) {
        if (constant->getType()->isVectorTy()) constant = constant->getAggregateElement(lane.index);
        const auto* number = llvm::dyn_cast_or_null<llvm::ConstantFP>(constant);
        if (!number || !number->getValueAPF().isFinite()) return Reals::unknown;
        return reals.add({RealOp::constant, {}, 0, number->getValueAPF().convertToDouble()});
    }
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(lane.value);
    if (!instruction) return Reals::unknown;
    const auto of = [&](unsigned operand) { return real(lane.operand(operand)); };
    if (const auto op = real_op(instruction->getOpcode())) return reals.add({*op, {of(0), of(1)}});
    if (instruction->getOpcode() == llvm::Instruction::FNeg)
        return reals.add({RealOp::sub, {reals.add({RealOp::constant}), of(0)}});
    if (llvm::isa<llvm::FPExtInst>(instruction)) return of(0);
    // Adding zero takes in the error of rounding.
    if (llvm::isa<llvm::FPTruncInst>(instruction))
        return reals.add({RealOp::add, {reals.add({RealOp::constant}), of(0)}});
    if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction))
        return real_of_integer(lane.operand(0), llvm::isa<llvm::SIToFPInst>(instruction));
    if (llvm::isa<llvm::SelectInst>(instruction))
        return reals.add({RealOp::either, {of(1), of(2)}});
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
        if (flow_.is_header(phi->getParent())) return Reals::unknown;
        RealId any = of(0);
        for (unsigned i = 1; i < phi->getNumIncomingValues(); ++i)
            any = reals.add({RealOp::either, {any, of(i)}});
        return any;
    }
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
        const auto field = pointers_.field(*load);
        return field ? real_parameter(*field, lane) : Reals::unknown;
    }
    return real_call(lane);
}

RealId Translator::real_call(Lane lane) {
    Reals& reals = nodes_.reals;
    const auto of = [&](unsigned operand) { return real(lane.operand(operand)); };
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(lane.value);
    const auto builtin = called_builtin(*lane.value);
    const std::string_view name = builtin ? builtin->name : "";
    const std::size_t count = builtin ? llvm::cast<llvm::CallInst>(lane.value)->arg_size() : 0;
    if ((intrinsic && intrinsic->getIntrinsicID() == llvm::Intrinsic::fmuladd) ||
        (count == 3 && (name == "fma" || name == "mad")))
        return reals.add({RealOp::add, {reals.add({RealOp::mul, {of(0), of(1)}}), of(2)}});
    if (count == 3 && name == "clamp")
        return reals.add({RealOp::min, {reals.add({RealOp::max, {of(0), of(1)}}), of(2)}});
    if (count == 1 && name.starts_with("convert_") && builtin->is_integer())
        return real_of_integer(lane.operand(0), builtin->is_signed());

    const auto* found =
        std::ranges::find(real_builtins, name, [](auto each) { return each.first; });
    if (found == real_builtins.end()) return Reals::unknown;
    Real result{found->second};
    if (count != result.operand_count()) return Reals::unknown;
    for (unsigned i = 0; i < count; ++i) result.operands.at(i) = of(i);
    return reals.add(result);
}

std::optional<NodeId> Translator::rounded(Lane integer, std::string_view conversion) {
    if (!has_images_) return std::nullopt;
    const RealId whole = nodes_.reals.add({rounding_of(conversion), {real(integer.operand(0))}});
    // What is out of a narrow type's range may be saturated.
    const unsigned bits = node_bits(*integer.value->getType());
    if (whole == Reals::unknown || bits < 32) return std::nullopt;
    const bool is_unsigned =
        llvm::isa<llvm::FPToUIInst>(integer.value) || conversion.starts_with("convert_u");
    const RealId held =
        is_unsigned ? nodes_.reals.add({RealOp::max, {whole, nodes_.reals.add({RealOp::constant})}})
                    : whole;
    const NodeId id = nodes_.unknown(bits);
    nodes_.set_source(id, {detail::ValueSource::Kind::rounded, held});
    return id;
}

}  // namespace yoke::analyser
