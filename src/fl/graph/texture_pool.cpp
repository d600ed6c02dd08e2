#include "fl/graph/texture_pool.hpp"

#include <utility>

namespace yoke::fl::detail {
namespace {

constexpr std::size_t max_spare_textures = 4;

}  // namespace

std::shared_ptr<Storage> TexturePool::take(const Runtime& runtime, std::size_t bytes) {
    auto storage = std::make_unique<Storage>();
    {
        const std::lock_guard lock(mutex_);
        if (std::exchange(spare_bytes_, bytes) != bytes) spares_.clear();
        if (spares_.empty()) spares_.push_back(runtime.array<std::uint8_t>(bytes));
        storage->bytes = std::move(spares_.back());
        spares_.pop_back();
    }
    return {storage.release(), [weak = weak_from_this(), bytes](Storage* ended) {
                const std::unique_ptr<Storage> own(ended);
                const std::shared_ptr<TexturePool> pool = weak.lock();
                if (pool && !own->is_shared) pool->give_back(std::move(own->bytes), bytes);
            }};
}

void TexturePool::give_back(Array<std::uint8_t> array, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes == spare_bytes_ && spares_.size() < max_spare_textures)
        spares_.push_back(std::move(array));
}

}  // namespace yoke::fl::detail
