#pragma once

// What built-ins do with images.

#include <optional>
#include <vector>

#include "translator.hpp"

namespace yoke::analyser {

/// What one use of an image parameter does to its pixels.
struct ImageUse {
    bool reads = false;
    bool writes = false;
    NodeId offset = 0;
    std::vector<NodeId> ways_out{};  ///< Conditions under each of which a write is outside.
    std::optional<detail::Sampling> sampling{};
    Scalar scalar = Scalar::opaque;
    bool is_understood = true;  ///< If not, it may touch any pixel.
};

/// `image` is an operand that is an image parameter.
[[nodiscard]] ImageUse use_of_image(const llvm::Use& image, Translator& translator, Nodes& nodes);

/// Whether it reads, writes or asks about an image parameter.
[[nodiscard]] bool is_image_builtin(const llvm::Instruction& instruction);

/// The node for a lane of get_image_width() and its like. Nothing for any other call.
[[nodiscard]] std::optional<NodeId> image_query(Lane call, Nodes& nodes);

}  // namespace yoke::analyser
