// A loop's variables. One that advances by the same amount in every iteration is a recurrence.

#include <algorithm>

#include "formulas.hpp"
#include "translator.hpp"

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

bool adds_without_wrap(Lane next, Lane phi) {
    next = next.source();
    const auto* sum = dyn_cast<llvm::BinaryOperator>(next.value);
    return sum && sum->getOpcode() == Instruction::Add && sum->hasNoSignedWrap() &&
           (next.operand(0).source() == phi || next.operand(1).source() == phi);
}

/// Whether an instruction's result depends on its operands and the work-item alone.
bool is_pure(const Instruction& instruction, const Pointers& pointers) {
    if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
        return pointers.field(*load).has_value();
    }
    if (const auto builtin = called_builtin(instruction)) {
        return has_formula(*builtin, llvm::cast<llvm::CallInst>(instruction).arg_size());
    }
    return isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
               llvm::GetElementPtrInst, llvm::ExtractElementInst, llvm::InsertElementInst,
               llvm::ShuffleVectorInst>(instruction);
}

}  // namespace

std::optional<NodeId> Translator::recurrence(const llvm::PHINode& phi, unsigned lane) {
    const llvm::Loop& loop = *flow_.loop_around(phi.getParent());
    const unsigned bits = node_bits(*phi.getType());
    const Lane self{&phi, lane};
    Distances known{{self, nodes_.constant(bits, 0)}};

    std::optional<NodeId> stride;
    bool no_signed_wrap = true;
    for (const llvm::Use& incoming : phi.incoming_values()) {
        if (!loop.contains(phi.getIncomingBlock(incoming))) continue;
        const auto advance = distance({incoming, lane}, loop, bits, known);
        if (!advance || (stride && stride != advance)) return std::nullopt;
        stride = advance;
        no_signed_wrap = no_signed_wrap && adds_without_wrap({incoming, lane}, self);
    }
    return nodes_.recurrence(flow_.number(loop), merge(phi, lane), *stride, no_signed_wrap);
}

void Translator::follow_carried_values() {
    // Following one may add others.
    for (std::size_t i = 0; i < std::min(carried_.size(), limits::carried_values); ++i) {
        const auto [phi, lane, node] = carried_[i];
        const NodeId first = nodes_.limited(merge(*phi, lane));
        const NodeId next = nodes_.limited(repeated(*phi, lane));
        nodes_.set_source(node, {detail::ValueSource::Kind::advanced,
                                 flow_.number(*flow_.loop_around(phi->getParent())), first, next});
    }
}

/// What a lane is more than the phi in `known`, modulo 2^bits, if no iteration changes that.
std::optional<NodeId> Translator::distance(Lane lane, const llvm::Loop& loop, unsigned bits,
                                           Distances& known) {
    lane = lane.source();
    if (const auto entry = known.find(lane); entry != known.end()) return entry->second;
    const auto* instruction = dyn_cast<Instruction>(lane.value);
    if (!instruction || !loop.contains(instruction) || node_bits(*instruction->getType()) < bits) {
        return std::nullopt;
    }
    const Descent descent(*this);
    return known[lane] = descent.is_too_deep() ? std::nullopt : measure(lane, loop, bits, known);
}

std::optional<NodeId> Translator::measure(Lane lane, const llvm::Loop& loop, unsigned bits,
                                          Distances& known) {
    const auto& instruction = llvm::cast<Instruction>(*lane.value);
    const auto distance_of = [&](unsigned operand) {
        return distance(lane.operand(operand), loop, bits, known);
    };
    const auto invariant = [&](const llvm::Value* value) { return is_invariant(*value, loop); };

    switch (instruction.getOpcode()) {
        case Instruction::Trunc:
        case Instruction::SExt:
        case Instruction::ZExt:
        case Instruction::AddrSpaceCast:
            return distance_of(0);
        case Instruction::Add:
        case Instruction::Sub: {
            const bool adds = instruction.getOpcode() == Instruction::Add;
            const unsigned fixed = adds && invariant(instruction.getOperand(0)) ? 0 : 1;
            const auto rest = distance_of(1 - fixed);
            if (!rest || !invariant(instruction.getOperand(fixed))) return std::nullopt;
            const NodeId amount = nodes_.resize(value(lane.operand(fixed)), bits, false);
            return nodes_.binary(adds ? Op::add : Op::sub, *rest, amount);
        }
        case Instruction::GetElementPtr: {
            const auto& address = llvm::cast<llvm::GetElementPtrInst>(instruction);
            const auto rest = distance_of(0);
            if (!rest || !llvm::all_of(address.indices(), invariant)) return std::nullopt;
            return nodes_.add(*rest, displacement(address));
        }
        case Instruction::Call: {
            const auto builtin = called_builtin(instruction);
            if (!builtin || builtin->name != "mad24" || !is_pure(instruction, pointers_) ||
                !invariant(instruction.getOperand(0)) || !invariant(instruction.getOperand(1)))
                return std::nullopt;
            const auto rest = distance_of(2);
            if (!rest) return std::nullopt;
            const NodeId factor = value(lane.operand(0));
            const NodeId product =
                nodes_.binary(builtin->is_signed() ? Op::mul24_signed : Op::mul24_unsigned, factor,
                              value(lane.operand(1)));
            return nodes_.add(*rest, nodes_.resize(product, bits, false));
        }
        case Instruction::PHI: {
            if (flow_.is_header(instruction.getParent())) return std::nullopt;
            const auto first = distance_of(0);
            for (unsigned operand = 1; first && operand < instruction.getNumOperands(); ++operand) {
                if (distance_of(operand) != first) return std::nullopt;
            }
            return first;
        }
        default:
            return std::nullopt;
    }
}

bool Translator::is_invariant(const llvm::Value& value, const llvm::Loop& loop) {
    const auto* instruction = dyn_cast<Instruction>(&value);
    if (!instruction || !loop.contains(instruction)) return true;
    const std::pair key{&value, &loop};
    if (const auto known = invariants_.find(key); known != invariants_.end()) return known->second;

    const Descent descent(*this);
    if (descent.is_too_deep()) return invariants_[key] = false;
    const auto invariant = [&](const llvm::Value* operand) { return is_invariant(*operand, loop); };
    return invariants_[key] =
               is_pure(*instruction, pointers_) && llvm::all_of(instruction->operands(), invariant);
}

}  // namespace yoke::analyser
