#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <string_view>

#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// An instruction of control.
struct Control {
    static constexpr std::size_t any = std::numeric_limits<std::size_t>::max();

    std::string_view name;
    Instruction::Opcode opcode;
    std::size_t min;  ///< Of arguments.
    std::size_t max;
    std::string_view arguments;  ///< For people to read.
};

inline constexpr auto controls = std::to_array<Control>({
    {"arrange", Instruction::Opcode::arrange, 1, 4, "channel [channel [channel [channel]]]"},
    {"arrset", Instruction::Opcode::arrset, 3, 3, "array index value"},
    {"bge", Instruction::Opcode::bge, 3, 3, "number number function"},
    {"bgt", Instruction::Opcode::bgt, 3, 3, "number number function"},
    {"ble", Instruction::Opcode::ble, 3, 3, "number number function"},
    {"blt", Instruction::Opcode::blt, 3, 3, "number number function"},
    {"dec", Instruction::Opcode::dec, 1, Control::any, "variable [number...]"},
    {"def", Instruction::Opcode::def, 2, 2, "variable number"},
    {"divide", Instruction::Opcode::divide, 2, Control::any, "variable number..."},
    {"gdef", Instruction::Opcode::gdef, 2, 2, "variable number"},
    {"gpu_arrange", Instruction::Opcode::arrange, 1, 4, "channel [channel [channel [channel]]]"},
    {"inc", Instruction::Opcode::inc, 1, Control::any, "variable [number...]"},
    {"jmp", Instruction::Opcode::jmp, 1, 1, "function"},
    {"multiply", Instruction::Opcode::multiply, 2, Control::any, "variable number..."},
    {"print", Instruction::Opcode::print, 0, Control::any, "[word...]"},
    {"rnd", Instruction::Opcode::rnd, 0, 1, "[texture]"},
    {"setactive", Instruction::Opcode::setactive, 0, 5, "[texture or function] [channel...]"},
    {"urnd", Instruction::Opcode::urnd, 0, 1, "[texture]"},
});

/// Null for any other name.
constexpr const Control* find_control(std::string_view name) {
    for (const Control& control : controls) {
        if (control.name == name) return &control;
    }
    return nullptr;
}

}  // namespace yoke::fl::detail
