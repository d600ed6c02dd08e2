#include "infer/generator/syntax.hpp"

#include <utility>

namespace yoke::test {
namespace {

using enum Operation;

Type promoted(Type type) {
    return type.bits < 32 ? int_type : type;
}

Type argument_type(Operation function, const std::vector<Expression>& arguments) {
    const Type type = common_type(arguments.front().type, arguments.back().type);
    if (function == mul24 || function == mad24) return type.is_signed ? int_type : uint_type;
    return type;
}

Type result_type(Operation operation, const std::vector<Expression>& operands) {
    const Type first = promoted(operands.front().type);
    if (operation == lookup || operation == logical_not || operation >= less) return int_type;
    if (operation == shift_left || operation == shift_right) return first;
    if (operation == absolute || operation == abs_diff)
        return first.bits == 32 ? uint_type : ulong_type;
    if (operation == conditional) return common_type(operands[1].type, operands[2].type);
    return common_type(first, operands.back().type);
}

}  // namespace

Integer Type::wrap(Integer value) const {
    const Integer modulus = Integer{1} << bits;
    const Integer low = value & (modulus - 1);
    return is_signed && low >= modulus / 2 ? low - modulus : low;
}

Type common_type(Type a, Type b) {
    a = promoted(a);
    b = promoted(b);
    if (a.bits != b.bits) return a.bits > b.bits ? a : b;
    return a.is_signed ? b : a;
}

Expression literal(std::int64_t value, Type type) {
    return {integer, type, value};
}

Expression built_in(Operation operation, std::size_t dimension) {
    return {operation, size_type, static_cast<std::int64_t>(dimension)};
}

Expression cast(Type type, const Expression& operand) {
    if (operand.type.name == type.name) return operand;
    return {conversion, type, 0, {operand}};
}

Expression combine(Operation operation, std::vector<Expression> operands) {
    if (operation >= min && operation <= mad24) {
        const Type type = argument_type(operation, operands);
        for (Expression& operand : operands) operand = cast(type, operand);
    }
    const Type type = result_type(operation, operands);
    return {operation, type, 0, std::move(operands)};
}

}  // namespace yoke::test
