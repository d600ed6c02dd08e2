#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <yoke/runtime.hpp>

#include "fl/graph/graph.hpp"

namespace yoke::fl::detail {

/// Gives the arrays of textures that have ended to new ones. The runtime reuses memory only once
/// the kernels that read it have run, but an array can be written again as soon as they are queued.
/// Any thread may use it.
class TexturePool : public std::enable_shared_from_this<TexturePool> {
public:
    /// Its contents are unspecified. As it ends, its array comes back unless that has been shared.
    [[nodiscard]] std::shared_ptr<Storage> take(const Runtime& runtime, std::size_t bytes);

private:
    void give_back(Array<std::uint8_t> array, std::size_t bytes);

    std::mutex mutex_;  ///< Guards what follows.
    std::vector<Array<std::uint8_t>> spares_;
    std::size_t spare_bytes_ = 0;  ///< Of each.
};

}  // namespace yoke::fl::detail
