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
    Instruction::Verb verb;
    std::size_t least;  ///< Of arguments.
    std::size_t most;
    std::string_view arguments;  ///< For people to read.
};

inline constexpr auto controls = std::to_array<Control>({
    {"arrange", Instruction::Verb::arrange, 1, 4, "channel [channel [channel [channel]]]"},
    {"arrset", Instruction::Verb::arrset, 3, 3, "array index value"},
    {"bge", Instruction::Verb::bge, 3, 3, "number number function"},
    {"bgt", Instruction::Verb::bgt, 3, 3, "number number function"},
    {"ble", Instruction::Verb::ble, 3, 3, "number number function"},
    {"blt", Instruction::Verb::blt, 3, 3, "number number function"},
    {"dec", Instruction::Verb::dec, 1, Control::any, "variable [number...]"},
    {"def", Instruction::Verb::def, 2, 2, "variable number"},
    {"divide", Instruction::Verb::divide, 2, Control::any, "variable number..."},
    {"gdef", Instruction::Verb::gdef, 2, 2, "variable number"},
    {"gpu_arrange", Instruction::Verb::arrange, 1, 4, "channel [channel [channel [channel]]]"},
    {"inc", Instruction::Verb::inc, 1, Control::any, "variable [number...]"},
    {"jmp", Instruction::Verb::jmp, 1, 1, "function"},
    {"multiply", Instruction::Verb::multiply, 2, Control::any, "variable number..."},
    {"print", Instruction::Verb::print, 0, Control::any, "[word...]"},
    {"rnd", Instruction::Verb::rnd, 0, 1, "[texture]"},
    {"setactive", Instruction::Verb::setactive, 0, 5, "[texture or function] [channel...]"},
    {"urnd", Instruction::Verb::urnd, 0, 1, "[texture]"},
});

/// Null for any other name.
constexpr const Control* find_control(std::string_view name) {
    for (const Control& control : controls) {
        if (control.name == name) return &control;
    }
    return nullptr;
}

}  // namespace yoke::fl::detail
