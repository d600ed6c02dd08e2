#pragma once

#include <string>

#include "infer/generator/dice.hpp"
#include "infer/generator/interpreter.hpp"
#include "infer/generator/syntax.hpp"

namespace yoke::test {

/// A kernel made of the usual idioms, which are damaged at random: some not at all, some past
/// recognition.
[[nodiscard]] RandomKernel random_kernel(std::string name, Dice& dice);

/// A small range, with scalars that mostly suit it.
[[nodiscard]] RandomLaunch random_launch(const RandomKernel& kernel, Dice& dice);

}  // namespace yoke::test
