#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fl/graph/graph.hpp"

namespace yoke::fl::detail {

/// A kernel that computes all of a texture, with an item for each FL_SPAN pixels of a row.
/// It takes the output, the words, the width, the height, and then the sources. If it copies a
/// source, the array for the copy comes last.
struct FusedKernel {
    struct Source {
        StoragePtr storage;
        bool is_gathered = false;  ///< Items read other pixels than their own.
    };

    std::string text;  ///< It depends on no number and no size.
    std::vector<std::uint32_t> words;
    std::vector<Source> sources;
};

/// `copied` is null, or a storage to copy as well.
[[nodiscard]] FusedKernel fuse(const Texture& texture, Order order, const StoragePtr& copied);

}  // namespace yoke::fl::detail
