// Integers, and the offsets of pointers, as nodes.

#include <bit>
#include <vector>

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "effects.hpp"
#include "formulas.hpp"
#include "images.hpp"
#include "translator.hpp"
#include "value_ranges.hpp"

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;

std::optional<Op> binary_op(unsigned opcode) {
    static const std::map<unsigned, Op> ops{
        {Instruction::Add, Op::add},
        {Instruction::Sub, Op::sub},
        {Instruction::Mul, Op::mul},
        {Instruction::SDiv, Op::div_signed},
        {Instruction::UDiv, Op::div_unsigned},
        {Instruction::SRem, Op::rem_signed},
        {Instruction::URem, Op::rem_unsigned},
        {Instruction::Shl, Op::shift_left},
        {Instruction::AShr, Op::shift_right_signed},
        {Instruction::LShr, Op::shift_right_unsigned},
        {Instruction::And, Op::bit_and},
        {Instruction::Or, Op::bit_or},
        {Instruction::Xor, Op::bit_xor},
    };
    const auto entry = ops.find(opcode);
    return entry == ops.end() ? std::nullopt : std::optional(entry->second);
}

bool is_integer(const llvm::Type& type) {
    return !type.isPointerTy() && node_bits(type) > 0;
}

/// Nothing if there is no range, or a signed lane of the type cannot hold it.
std::optional<NodeId> between(Nodes& nodes, std::optional<ValueRange> range,
                              const llvm::Type& type) {
    const unsigned bits = node_bits(type);
    if (!range || bits < 2 || !llvm::isIntN(bits, range->low) || !llvm::isIntN(bits, range->high))
        return std::nullopt;
    const NodeId low = nodes.constant(bits, range->low);
    return nodes.between(low, nodes.constant(bits, range->high));
}

}  // namespace

NodeId Translator::value(Lane lane) {
    lane = lane.source();
    if (const auto known = values_.find(lane); known != values_.end()) return known->second;
    const auto node = translate(lane);
    const NodeId result =
        node ? nodes_.limited(*node) : nodes_.unknown(node_bits(*lane.value->getType()));
    // Each use of an undefined constant may differ.
    if (!llvm::isa<llvm::Constant>(lane.value)) values_.emplace(lane, result);
    return result;
}

std::optional<NodeId> Translator::translate(Lane lane) {
    if (const auto* instruction = dyn_cast<Instruction>(lane.value)) {
        const Descent descent(*this);
        return descent.is_too_deep() ? std::nullopt : operation(*instruction, lane);
    }
    if (is_array(*lane.value)) return nodes_.constant(64, 0);
    if (const auto* argument = dyn_cast<llvm::Argument>(lane.value)) {
        return parameter({argument->getArgNo(), 0}, lane);
    }
    const auto* constant = dyn_cast<llvm::Constant>(lane.value);
    if (constant && constant->getType()->isVectorTy()) {
        constant = constant->getAggregateElement(lane.index);
    }
    if (const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(constant)) {
        return nodes_.constant(integer->getBitWidth(), integer->getSExtValue());
    }
    return std::nullopt;
}

std::optional<NodeId> Translator::operation(const Instruction& instruction, Lane lane) {
    if (const auto op = binary_op(instruction.getOpcode())) {
        const NodeId a = value(lane.operand(0));
        const NodeId b = value(lane.operand(1));
        const auto* wrapping = dyn_cast<llvm::OverflowingBinaryOperator>(&instruction);
        return nodes_.binary(*op, a, b, wrapping && wrapping->hasNoSignedWrap());
    }
    if (llvm::isa<llvm::SelectInst>(instruction)) {
        const NodeId condition = value(lane.operand(0));
        const NodeId a = value(lane.operand(1));
        return nodes_.select(condition, a, value(lane.operand(2)));
    }
    if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
        if (!flow_.is_header(phi->getParent())) return merge(*phi, lane.index);
        if (const auto steady = recurrence(*phi, lane.index)) return steady;
        carried_.push_back({phi, lane.index, nodes_.unknown(node_bits(*phi->getType()))});
        return carried_.back().node;
    }
    if (const auto* address = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
        const NodeId base = value(lane.operand(0));
        return nodes_.add(base, displacement(*address));
    }
    if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
        const auto field = pointers_.field(*load);
        return field ? parameter(*field, lane) : loaded(load->getOperandUse(0), lane);
    }
    if (const auto* cast = dyn_cast<llvm::CastInst>(&instruction)) return conversion(*cast, lane);
    if (const auto* test = dyn_cast<llvm::ICmpInst>(&instruction)) return comparison(*test, lane);
    if (const auto* called = dyn_cast<llvm::CallInst>(&instruction)) return call(*called, lane);
    return std::nullopt;
}

std::optional<NodeId> Translator::conversion(const llvm::CastInst& cast, Lane lane) {
    if (derives_pointer(cast)) return value(lane.operand(0));
    if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast)) {
        if (const auto followed = rounded(lane)) return followed;
        return between(nodes_, rounded_range(lane.operand(0)), *cast.getType());
    }
    if (!llvm::isa<llvm::TruncInst, llvm::SExtInst, llvm::ZExtInst>(cast) ||
        !is_integer(*cast.getSrcTy())) {
        return std::nullopt;
    }
    return nodes_.resize(value(lane.operand(0)), node_bits(*cast.getType()),
                         llvm::isa<llvm::SExtInst>(cast));
}

std::optional<NodeId> Translator::comparison(const llvm::ICmpInst& compare, Lane lane) {
    const llvm::Type& type = *compare.getOperand(0)->getType();
    if (type.isPointerTy() ? !pointers_.within_one_array(compare) : !is_integer(type)) {
        return std::nullopt;
    }
    const NodeId a = value(lane.operand(0));
    const NodeId b = value(lane.operand(1));
    // A pointer to before its array is the lower address, and has a negative offset.
    const bool is_signed = compare.isSigned() || type.isPointerTy();
    switch (compare.getUnsignedPredicate()) {
        case llvm::CmpInst::ICMP_EQ:
            return nodes_.equal(a, b);
        case llvm::CmpInst::ICMP_NE:
            return nodes_.invert(nodes_.equal(a, b));
        case llvm::CmpInst::ICMP_ULT:
            return nodes_.less(a, b, is_signed);
        case llvm::CmpInst::ICMP_UGT:
            return nodes_.less(b, a, is_signed);
        case llvm::CmpInst::ICMP_UGE:
            return nodes_.invert(nodes_.less(a, b, is_signed));
        case llvm::CmpInst::ICMP_ULE:
            return nodes_.invert(nodes_.less(b, a, is_signed));
        default:
            return std::nullopt;
    }
}

std::optional<NodeId> Translator::call(const llvm::CallInst& call, Lane lane) {
    const auto builtin = called_builtin(call);
    if (!builtin || !is_integer(*call.getType())) return std::nullopt;
    if (builtin->name.starts_with("vload") && call.arg_size() == 2)
        return loaded(call.getArgOperandUse(1), lane);
    if (builtin->name.starts_with("convert_") && !builtin->is_integer()) {
        if (const auto followed = rounded(lane, builtin->name)) return followed;
        return between(nodes_, rounded_range(lane.operand(0)), *call.getType());
    }
    if (const auto size = image_query(lane, nodes_)) return size;
    if (!has_formula(*builtin, call.arg_size())) return std::nullopt;
    std::vector<NodeId> arguments;
    for (const llvm::Use& argument : call.args()) {
        if (!is_integer(*argument->getType())) return std::nullopt;
        if (!spans_lanes(*builtin)) {
            arguments.push_back(value(lane.operand(argument.getOperandNo())));
            continue;
        }
        for (unsigned index = 0; index < lane_count(*argument->getType()); ++index) {
            arguments.push_back(value({argument, index}));
        }
    }
    return apply_formula(nodes_, *builtin, arguments, node_bits(*call.getType()));
}

std::optional<NodeId> Translator::parameter(Field field, Lane lane) {
    const llvm::Type& type = *lane.value->getType();
    const unsigned bits = node_bits(type);
    if (!is_integer(type) || bits % 8 != 0) return std::nullopt;
    return nodes_.parameter(bits, field.parameter, field.offset + lane.index * bits / 8);
}

/// What a load or a vloadN gives.
std::optional<NodeId> Translator::loaded(const llvm::Use& pointer, Lane lane) {
    const llvm::Type& type = *lane.value->getType();
    const unsigned bits = node_bits(type);
    const auto effect = effect_through(pointer);
    if (!is_integer(type) || bits < 8 || !std::has_single_bit(bits) || !effect) return std::nullopt;
    const auto array = pointers_.origins(*pointer).only_array();
    if (!array) return between(nodes_, constant_table_range(*pointer, bits), type);

    NodeId offset = nodes_.add(value({pointer}), nodes_.constant(64, lane.index * bits / 8));
    if (effect->index) {
        const NodeId index = nodes_.resize(value({effect->index}), 64, /*is_signed=*/false);
        offset = nodes_.add(offset, nodes_.scale(index, effect->size));
    }
    const NodeId id = nodes_.unknown(bits);
    nodes_.set_source(id, {detail::ValueSource::Kind::load, *array, offset});
    return id;
}

NodeId Translator::displacement(const llvm::GetElementPtrInst& address) {
    const llvm::DataLayout& layout = address.getModule()->getDataLayout();
    NodeId total = nodes_.constant(64, 0);
    for (auto level = llvm::gep_type_begin(address); level != llvm::gep_type_end(address);
         ++level) {
        const llvm::Value* index = level.getOperand();
        if (llvm::StructType* type = level.getStructTypeOrNull()) {
            const auto member = llvm::cast<llvm::ConstantInt>(index)->getZExtValue();
            const std::uint64_t offset =
                layout.getStructLayout(type)->getElementOffset(static_cast<unsigned>(member));
            total = nodes_.add(total, nodes_.constant(64, static_cast<std::int64_t>(offset)));
        } else if (is_integer(*index->getType())) {
            const NodeId count = nodes_.resize(value({index}), 64, /*is_signed=*/true);
            const std::uint64_t size = layout.getTypeAllocSize(level.getIndexedType());
            total = nodes_.add(total, nodes_.scale(count, size));
        } else {
            return nodes_.unknown(64);
        }
    }
    return total;
}

}  // namespace yoke::analyser
