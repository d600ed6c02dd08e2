#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <yoke/fl/image.hpp>

#include "builtins.hpp"

namespace yoke::fl::reference {

/// All that a host can see of a run.
struct RunStatus {
    Image result;
    std::map<std::string, Image> textures{};
    std::map<std::string, Bytes> arrays{};
    std::vector<std::string> printed{};
};

/// Runs a script on the host, one instruction and one byte at a time. It reads the text itself, so
/// it checks the library's parser too, but it takes only valid scripts with no comments,
/// directives, buffer modifiers or custom kernels, and whose only files are external scripts.
[[nodiscard]] RunStatus interpret(const std::string& text, const Image& input, std::uint32_t seed);

}  // namespace yoke::fl::reference
