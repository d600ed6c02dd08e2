#pragma once

// What instructions and built-ins do through their pointer operands.

#include <cstdint>
#include <optional>

#include <llvm/IR/Instructions.h>

#include <yoke/argument.hpp>
#include <yoke/element.hpp>

namespace yoke::analyser {

/// It touches `size` bytes at `pointer + (index + k * stride) * size`, for each k below `count`.
/// One that neither reads nor writes is harmless.
struct Effect {
    bool reads = false;
    bool writes = false;
    std::uint32_t size = 0;
    bool complete = true;  ///< Every device touches every one of those bytes.

    const llvm::Value* index = nullptr;   ///< 0 if there is none.
    const llvm::Value* count = nullptr;   ///< 1 if there is none.
    const llvm::Value* stride = nullptr;  ///< 1 if there is none.

    std::optional<Reduction> reduction = std::nullopt;
    Scalar scalar = Scalar::opaque;  ///< See Access::scalar.
};

/// Gives nothing if that is not all that the instruction may do with the pointer.
[[nodiscard]] std::optional<Effect> effect_through(const llvm::Use& pointer);

}  // namespace yoke::analyser
