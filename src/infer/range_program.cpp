#include "infer/range_program.hpp"

#include <algorithm>
#include <cstring>

namespace yoke::detail::bounds {
namespace {

constexpr bool is_input(Code code) {
    return code < Code::wrap;
}

/// The operands that are other values.
template <class AnInstruction>
auto operands_of(AnInstruction& instruction) {
    const Code code = instruction.code;
    const std::size_t count = code < Code::add ? 1 : code < Code::if_within ? 2 : 3;
    return std::span(instruction.operands).first(is_input(code) ? 0 : count);
}

IntRange count_range(std::uint64_t count) {
    return point(static_cast<std::int64_t>(count));
}

template <class Integer>
IntRange load(const std::byte* bytes) {
    Integer value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return point(value);
}

IntRange read_value(const ArgumentBounds& argument, std::size_t offset, unsigned bits) {
    if (argument.value != nullptr && offset + bits / 8 <= argument.size) {
        if (bits == 32) return load<std::int32_t>(argument.value + offset);
        if (bits == 64) return load<std::int64_t>(argument.value + offset);
        if (bits == 16) return load<std::int16_t>(argument.value + offset);
        if (bits == 8) return load<std::int8_t>(argument.value + offset);
    }
    return type_range(bits, true);
}

IntRange read_declaration(const DeclaredBounds* declared, Code code, std::size_t dimension) {
    if (code == Code::overwritten) return declared != nullptr && declared->overwritten ? all : none;
    if (code == Code::id_step)
        return point(declared != nullptr ? declared->id_steps[dimension] : 0);
    if (code == Code::group_step)
        return point(declared != nullptr ? declared->group_steps[dimension] : 0);
    if (declared == nullptr) return all;
    const std::int64_t margin = code == Code::readable ? declared->margin : 0;
    const IntRange bytes =
        add(add(point(declared->offset), {0, declared->width}), {-margin, margin});
    return bytes == all ? none : bytes;
}

/// `inputs` may be null for an instruction that reads none. It is inlined because a call would cost
/// more than most instructions do.
[[gnu::always_inline]] inline IntRange execute(const Instruction& instruction,
                                               const IntRange* registers, const Inputs* inputs) {
    const Slot first = instruction.operands[0];
    const auto a = [&] { return registers[first]; };
    const auto b = [&] { return registers[instruction.operands[1]]; };
    const auto c = [&] { return registers[instruction.operands[2]]; };
    switch (instruction.code) {
        case Code::constant:
            break;
        case Code::ids:
            return {static_cast<std::int64_t>(inputs->items[first].begin),
                    static_cast<std::int64_t>(inputs->items[first].end - 1)};
        case Code::global_offset:
            return count_range(inputs->grid.offset[first]);
        case Code::global_size:
            return count_range(inputs->grid.size[first]);
        case Code::local_size:
            return count_range(inputs->grid.group[first]);
        case Code::num_groups:
            return count_range(inputs->grid.groups(first));
        case Code::work_dim:
            return count_range(inputs->grid.dimensions);
        case Code::value:
            return read_value(inputs->arguments[first], instruction.operands[1], instruction.bits);
        case Code::array_size:
            return count_range(inputs->arguments[first].size);
        case Code::id_step:
        case Code::group_step:
        case Code::writable:
        case Code::readable:
        case Code::overwritten:
            return read_declaration(inputs->arguments[first].declared, instruction.code,
                                    instruction.operands[1]);
        case Code::wrap:
            return wrap(a(), instruction.bits, instruction.is_signed);
        case Code::power:
            return power(a());
        case Code::add:
            return add(a(), b());
        case Code::intersect:
            return intersect(a(), b());
        case Code::hull:
            return hull(a(), b());
        case Code::exclude:
            return exclude(a(), b());
        case Code::divide:
            return divide(a(), b(), instruction.is_signed);
        case Code::divide_down:
            return divide_down(a(), b());
        case Code::remainder:
            return remainder(a(), b(), instruction.is_signed);
        case Code::bit_and:
            return bit_and(a(), b());
        case Code::align:
            return align(a(), b());
        case Code::bit_or:
            return bit_or(a(), b());
        case Code::bit_xor:
            return bit_xor(a(), b());
        case Code::iterations:
            return iterations(a(), b());
        case Code::up_to:
            return {b().low, add(point(a().high), c()).high};
        case Code::from:
            return {add(point(a().low), c()).low, b().high};
        case Code::outside:
            return a().within({0, b().low}) ? none : all;
        case Code::if_any:
            return b().empty() ? none : a();
        case Code::if_none:
            return b().empty() ? a() : none;
        case Code::if_many:
            return b().low < b().high ? a() : none;
        case Code::if_within:
            return b().within(c()) ? a() : all;
        case Code::multiply_add:
            return add(multiply(a(), b()), c());
        case Code::solve:
            return solve(a(), b(), c());
    }
    return all;
}

}  // namespace

RangeProgram::Outputs RangeProgram::run(const Inputs& inputs) const {
    std::array<IntRange, max_registers> registers;
    std::ranges::copy(constants_, registers.begin());
    for (const Step& step : steps_)
        registers[step.result] = execute(step.instruction, registers.data(), &inputs);
    return {registers[outputs_[0]], registers[outputs_[1]], registers[outputs_[2]],
            registers[outputs_[3]]};
}

RangeGraph::RangeGraph() {
    constant(all);
}

Slot RangeGraph::constant(IntRange range) {
    if (range.empty()) range = none;
    const auto [entry, is_new] = constant_slots_.try_emplace(range, values_.size());
    if (is_new) {
        values_.push_back({.operands = {static_cast<Slot>(constants_.size())}});
        constants_.push_back(range);
    }
    return entry->second;
}

const IntRange* RangeGraph::known(Slot slot) const {
    const Instruction& value = values_[slot];
    return value.code == Code::constant ? &constants_[value.operands[0]] : nullptr;
}

Slot RangeGraph::emit(const Instruction& instruction) {
    if (const auto simpler = simplify(instruction)) return *simpler;
    const auto [entry, is_new] = slots_.try_emplace(instruction, values_.size());
    if (is_new) values_.push_back(instruction);
    return entry->second;
}

std::optional<Slot> RangeGraph::simplify(const Instruction& instruction) {
    if (is_input(instruction.code)) return std::nullopt;
    if (std::ranges::all_of(operands_of(instruction), [&](Slot slot) { return known(slot); })) {
        Instruction folded = instruction;
        for (Slot& slot : operands_of(folded)) slot = values_[slot].operands[0];
        return constant(execute(folded, constants_.data(), nullptr));
    }
    const auto is = [&](Slot slot, IntRange range) { return known(slot) && *known(slot) == range; };
    const auto [a, b, c] = instruction.operands;
    switch (instruction.code) {
        case Code::wrap: {
            const Instruction& inner = values_[a];
            const bool is_typed = inner.code == Code::value || inner.code == Code::wrap;
            const bool fits = is_typed && inner.bits <= instruction.bits &&
                              inner.is_signed == instruction.is_signed;
            if (fits || instruction.bits == 64) return a;
            break;
        }
        case Code::add:
            if (is(a, point(0))) return b;
            if (is(b, point(0))) return a;
            break;
        case Code::intersect:
            if (a == b || is(b, all) || is(a, none)) return a;
            if (is(a, all) || is(b, none)) return b;
            break;
        case Code::hull:
            if (a == b || is(b, none) || is(a, all)) return a;
            if (is(a, none) || is(b, all)) return b;
            break;
        case Code::outside:
        case Code::if_many:
            if (is(a, none)) return a;
            break;
        case Code::if_any:
            if (is(b, none)) return b;
            if (a == b || known(b) || is(a, none)) return a;
            break;
        case Code::if_none:
            if (is(a, none) || is(b, none)) return a;
            break;
        case Code::if_within:
            if (known(b) && known(c)) return known(b)->within(*known(c)) ? a : constant(all);
            break;
        case Code::multiply_add:
            if (is(a, point(1))) return emit(Code::add, b, c);
            if (is(a, point(0)) || is(b, point(0))) return c;
            if (known(a) && known(b))
                return emit(Code::add, constant(multiply(*known(a), *known(b))), c);
            break;
        case Code::solve:
            if (is(b, point(1))) return emit(Code::intersect, a, c);
            break;
        default:
            break;
    }
    return std::nullopt;
}

RangeProgram RangeGraph::program(std::span<const Slot> outputs) const {
    // By value: the last that needs it, or 0 if none does. No value needs the first constant.
    std::vector<std::size_t> last_use(values_.size());
    for (const Slot output : outputs) last_use[output] = values_.size();
    for (std::size_t slot = values_.size(); slot-- > 0;) {
        if (last_use[slot] == 0) continue;
        for (const Slot operand : operands_of(values_[slot]))
            last_use[operand] = std::max(last_use[operand], slot);
    }

    RangeProgram program;
    std::vector<Slot> registers(values_.size());
    for (Slot slot = 1; slot < values_.size(); ++slot) {
        if (last_use[slot] == 0 || !known(slot)) continue;
        registers[slot] = static_cast<Slot>(program.constants_.size());
        program.constants_.push_back(*known(slot));
    }
    auto count = static_cast<Slot>(program.constants_.size());
    std::vector<Slot> unused;
    for (Slot slot = 1; slot < values_.size(); ++slot) {
        if (last_use[slot] == 0 || known(slot)) continue;
        Instruction instruction = values_[slot];
        for (Slot& operand : operands_of(instruction)) {
            if (last_use[operand] == slot && !known(operand)) {
                unused.push_back(registers[operand]);
                last_use[operand] = 0;
            }
            operand = registers[operand];
        }
        if (unused.empty()) unused.push_back(count++);
        registers[slot] = unused.back();
        unused.pop_back();
        program.steps_.push_back({instruction, registers[slot]});
    }
    if (count > RangeProgram::max_registers) return {};
    for (std::size_t i = 0; i < outputs.size(); ++i) program.outputs_[i] = registers[outputs[i]];
    return program;
}

}  // namespace yoke::detail::bounds
