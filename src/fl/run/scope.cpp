#include "fl/run/scope.hpp"

#include <span>
#include <utility>

#include <fmt/core.h>

namespace yoke::fl::detail {
namespace {

using Kind = Operand::Kind;
using Opcode = Instruction::Opcode;

}  // namespace

void Scope::fail(const Operand& operand, std::string message) const {
    fail_at(instruction_->place_of(operand), std::move(message));
}

std::size_t Scope::checked_index(const Operand& array, const Operand& where, Decimal index) const {
    const std::size_t length = instance_->length(array.index);
    const std::int64_t at = index.truncated();
    if (at < 0 || std::cmp_greater_equal(at, length)) {
        fail(where, fmt::format("index {} is outside '{}', which has {} elements", at,
                                instance_->program().defines[array.index].name, length));
    }
    return at;
}

std::uint8_t Scope::element(const Operand& operand, Decimal index) const {
    const std::size_t at = checked_index(operand, operand, index);
    if (!instance_->knows_elements(operand.index)) throw UnknownElement();
    return instance_->array(operand.index)[at];
}

std::optional<Decimal> Scope::number_if_any(const Operand& operand) const {
    if (operand.kind == Kind::literal) return operand.number;
    if (operand.kind == Kind::length)
        return Decimal::of(static_cast<std::int64_t>(instance_->length(operand.index)));
    if (operand.kind == Kind::element) {
        const std::optional<Decimal> index = number_if_any(*operand.subscript);
        return Decimal::of(index ? element(operand, *index) : 0);
    }
    const Decimal* const value = instance_->variable(function_, operand.word);
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

Decimal Scope::number(const Operand& operand) const {
    const std::optional<Decimal> value = number_if_any(operand);
    if (!value) {
        fail(operand,
             fmt::format(
                 "'{}' is not defined in function '{}'; set it with def, or anywhere with gdef",
                 operand.word, instance_->program().functions[function_].name));
    }
    return *value;
}

std::uint8_t Scope::channel(const Operand& operand, Decimal value) const {
    const std::int64_t channel =
        operand.kind == Kind::literal ? value.rounded() : value.truncated();
    if (channel < 0 || channel > 3)
        fail(operand, fmt::format("there is no channel {}: they are 0 to 3", channel));
    return static_cast<std::uint8_t>(channel);
}

bool Scope::branches() const {
    const Decimal a = number_if_any(instruction_->operands[0]).value_or(Decimal());
    const Decimal b = number_if_any(instruction_->operands[1]).value_or(Decimal());
    const Opcode opcode = instruction_->opcode;
    return opcode == Opcode::blt   ? a < b
           : opcode == Opcode::ble ? a <= b
           : opcode == Opcode::bgt ? a > b
                                   : a >= b;
}

void Scope::define() const {
    const std::string& name = instruction_->operands[0].word;
    const Decimal value = number(instruction_->operands[1]);
    (instruction_->opcode == Opcode::def ? instance_->local(function_, name)
                                         : instance_->global(name)) = value;
}

void Scope::update() const {
    const Opcode opcode = instruction_->opcode;
    const Operand& target = instruction_->operands[0];
    Decimal value = number(target);
    const auto apply = [&](const Operand& operand, Decimal amount) {
        const auto operation = opcode == Opcode::inc        ? &Decimal::plus
                               : opcode == Opcode::dec      ? &Decimal::minus
                               : opcode == Opcode::multiply ? &Decimal::times
                                                            : &Decimal::over;
        if (opcode == Opcode::divide && amount == Decimal()) fail(operand, "this divides by zero");
        const std::optional<Decimal> result = (value.*operation)(amount);
        if (!result)
            fail(operand,
                 fmt::format("'{}' overflows: numbers reach about 9.2 billion", target.word));
        value = *result;
    };
    if (instruction_->operands.size() == 1) apply(target, Decimal::of(1));
    for (const Operand& operand : std::span(instruction_->operands).subspan(1))
        apply(operand, number(operand));
    *instance_->variable(function_, target.word) = value;
}

void Scope::arrset() const {
    const std::vector<Operand>& operands = instruction_->operands;
    const std::size_t at = checked_index(operands[0], operands[1], number(operands[1]));
    const std::int64_t value = number(operands[2]).truncated();
    if (value < 0 || value > 255)
        fail(operands[2], fmt::format("{} does not fit an array, which holds 0 to 255", value));
    instance_->own_array(operands[0].index)[at] = static_cast<std::uint8_t>(value);
}

std::string Scope::print() const {
    std::string line = "print:";
    for (const Operand& operand : instruction_->operands) {
        const std::optional<Decimal> value =
            operand.is_number() ? number_if_any(operand) : std::nullopt;
        line += ' ';
        line += value ? value->text() : operand.word;
    }
    return line;
}

}  // namespace yoke::fl::detail
