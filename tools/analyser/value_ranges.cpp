#include "value_ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace yoke::analyser {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();
constexpr int max_float_levels = 8;

/// A float that has either bound is no NaN.
struct FloatRange {
    double low = -no_bound;
    double high = no_bound;

    [[nodiscard]] FloatRange negated() const { return {-high, -low}; }
};

/// fmax() gives the other argument if one is a NaN.
FloatRange larger(FloatRange a, FloatRange b) {
    return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

FloatRange smaller(FloatRange a, FloatRange b) {
    return larger(a.negated(), b.negated()).negated();
}

FloatRange float_range(Lane lane, int levels) {
    lane = lane.source();
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(lane.value)) {
        if (constant->getType()->isVectorTy()) constant = constant->getAggregateElement(lane.index);
        const auto* number = llvm::dyn_cast_or_null<llvm::ConstantFP>(constant);
        if (!number || !number->getValueAPF().isFinite()) return {};
        const double value = number->getValueAPF().convertToDouble();
        return {value, value};
    }
    const auto builtin = called_builtin(*lane.value);
    // A compiler that may assume there are no NaNs may also let one through.
    const auto* operation = llvm::dyn_cast<llvm::FPMathOperator>(lane.value);
    if (!builtin || !operation || operation->hasNoNaNs() || levels == 0) return {};

    const auto of = [&](unsigned operand) {
        return float_range(lane.operand(operand), levels - 1);
    };
    const std::string_view name = builtin->name;
    if (name == "fmax") return larger(of(0), of(1));
    if (name == "fmin") return smaller(of(0), of(1));
    if (name == "clamp") return smaller(larger(of(0), of(1)), of(2));
    if (name == "floor" || name == "ceil" || name == "round" || name == "rint" || name == "trunc") {
        const FloatRange range = of(0);
        return {std::floor(range.low), std::ceil(range.high)};
    }
    return {};
}

/// Whether a variable's one store is a copy of a whole constant, which it then gives.
const llvm::Value* only_contents(const llvm::AllocaInst& variable) {
    const llvm::Value* contents = nullptr;
    for (std::vector<const llvm::Value*> pending{&variable}; !pending.empty();) {
        const llvm::Value* const pointer = pending.back();
        pending.pop_back();
        for (const llvm::User* user : pointer->users()) {
            const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(user);
            if (llvm::isa<llvm::GetElementPtrInst>(user)) {
                pending.push_back(user);
            } else if (copy && copy->getRawDest() == &variable && !contents) {
                contents = copy->getRawSource();
            } else if (!llvm::isa<llvm::LoadInst>(user)) {
                return nullptr;
            }
        }
    }
    return contents;
}

/// False unless the constant is made only of integers of that width.
bool add_integers(const llvm::Constant& constant, unsigned bits, std::optional<ValueRange>& range) {
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
        if (integer->getBitWidth() != bits) return false;
        const std::int64_t value = integer->getSExtValue();
        const ValueRange before = range.value_or(ValueRange{value, value});
        range = {std::min(before.low, value), std::max(before.high, value)};
        return true;
    }
    if (llvm::isa<llvm::UndefValue>(constant)) return false;
    unsigned index = 0;
    for (; const llvm::Constant* element = constant.getAggregateElement(index); ++index) {
        if (!add_integers(*element, bits, range)) return false;
        // All of its elements are alike, and there may be very many.
        if (constant.isNullValue() && constant.getType()->isArrayTy()) return true;
    }
    return index > 0;
}

}  // namespace

std::optional<ValueRange> rounded_range(Lane number) {
    constexpr double max_value = 1e15;
    const FloatRange range = float_range(number, max_float_levels);
    if (range.low < 0 || range.high > max_value) return std::nullopt;
    return ValueRange{static_cast<std::int64_t>(std::floor(range.low)),
                      static_cast<std::int64_t>(std::ceil(range.high))};
}

std::optional<ValueRange> constant_table_range(const llvm::Value& pointer, unsigned bits) {
    const llvm::Value* base = pointer.stripInBoundsOffsets();
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(base))
        base = only_contents(*variable);
    const auto* table = llvm::dyn_cast_or_null<llvm::GlobalVariable>(base);
    if (!table || !table->isConstant() || !table->hasInitializer()) return std::nullopt;
    std::optional<ValueRange> range;
    return add_integers(*table->getInitializer(), bits, range) ? range : std::nullopt;
}

}  // namespace yoke::analyser
