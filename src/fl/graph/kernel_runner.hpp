#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include <yoke/fl/runner.hpp>

#include "fl/graph/fused_kernel.hpp"
#include "fl/graph/texture_pool.hpp"
#include "support/lru_cache.hpp"

namespace yoke::fl::detail {

/// Runs FL's own kernels, and keeps what one run can leave to the next: kernels and pictures. Any
/// thread may use it.
class KernelRunner {
public:
    /// A window from `low` up to `high` beside each pixel.
    struct Window {
        int low = 0;
        int high = 1;
    };

    KernelRunner(const Runtime& runtime, std::function<void(std::string_view)> on_kernel);

    [[nodiscard]] const Runtime& runtime() const { return runtime_; }

    /// With `to_detach`, the same kernel copies that storage's array, and the storage is given the
    /// copy in its place. That costs far less than a pass of its own.
    [[nodiscard]] StoragePtr compute(const Texture& texture, Order order, Size size,
                                     const std::shared_ptr<Storage>& to_detach = nullptr);
    [[nodiscard]] StoragePtr blur(const Storage& source, Size size, Window across, Window down,
                                  float divisor);
    [[nodiscard]] StoragePtr upload(std::span<const std::uint8_t> bytes) const;

    /// An image file at that size, as RGBA.
    [[nodiscard]] StoragePtr picture(const std::filesystem::path& path, Size size);

private:
    using PictureKey =
        std::tuple<std::filesystem::path, std::filesystem::file_time_type, std::uintmax_t, Size>;
    struct PictureHash {
        std::size_t operator()(const PictureKey& key) const { return hash_value(std::get<0>(key)); }
    };

    struct Words {
        Array<std::uint32_t> array;
        Event user;
    };

    /// On CPUs its rows are padded, so kernels must do nothing past the image's width.
    [[nodiscard]] Range range(std::size_t across, std::size_t down) const;

    // These need the mutex.
    [[nodiscard]] yoke::Program build(std::string_view helpers, std::string_view text) const;
    /// Puts a kernel's numbers in an array, and waits if too many kernels are queued.
    [[nodiscard]] Words& send(std::span<const std::uint32_t> words);

    const Runtime runtime_;
    const std::function<void(std::string_view)> on_kernel_;
    const std::size_t span_;  ///< The pixels of one item.
    const std::shared_ptr<TexturePool> textures_ = std::make_shared<TexturePool>();

    std::mutex mutex_;  ///< Guards what follows.
    yoke::detail::LruCache<std::string, Kernel, 256> kernels_;
    std::optional<yoke::Program> blurs_;
    std::optional<Array<std::uint32_t>> sums_;  ///< Between a blur's two kernels.
    std::deque<Words> words_;                   ///< Oldest first.
    yoke::detail::LruCache<PictureKey, StoragePtr, 8, PictureHash> pictures_;
};

}  // namespace yoke::fl::detail
