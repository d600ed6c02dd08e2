#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "fl/run/instance.hpp"
#include "fl/run/kernels.hpp"

namespace yoke::fl::detail {

/// How a run ended.
struct RunStatus {
    std::shared_ptr<Instance> instance;  ///< Of the entry script.
    TexturePtr active;
};

/// Follows a program that has passed its checks, on the host, and gives its kernels to the graph
/// builder. Throws ScriptError.
[[nodiscard]] RunStatus interpret(const Program& program, const Kernels& kernels,
                                  GraphBuilder& builder, Texture input, std::uint32_t seed,
                                  const std::function<void(std::string_view)>& print);

}  // namespace yoke::fl::detail
