#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "fl/graph/kernel_runner.hpp"
#include "fl/language/decimal.hpp"

namespace yoke::fl::detail {

using ByteString = std::vector<std::uint8_t>;

/// An argument that has been evaluated.
using Value = std::variant<Decimal, TexturePtr, ByteString*>;

/// Applies instructions to the textures of one run. It only adds to their graphs, and has them
/// computed when something must read their memory, or when they have grown as far as suits a
/// kernel.
class GraphBuilder {
public:
    GraphBuilder(std::shared_ptr<KernelRunner> kernel_runner, Size size, bool fuses)
        : kernel_runner_(std::move(kernel_runner)), size_(size), fuses_(fuses) {}

    [[nodiscard]] KernelRunner& kernel_runner() const { return *kernel_runner_; }
    [[nodiscard]] Size size() const { return size_; }

    /// The arguments must suit the built-in's slots. Throws ArgumentError for an array that does
    /// not.
    void apply(const Builtin& builtin, Texture& active, Mask mask,
               std::span<const Value> arguments);
    void fill_randomly(Texture& texture, Mask mask, bool is_grey, std::uint32_t key);
    /// After a change to the texture that took no computing.
    void compute_if_due(Texture& texture);
    /// When a loop goes round again. Its iterations should share kernels, since each new one is a
    /// build.
    void begin_iteration() { ++iteration_; }

    /// The texture in BGRA memory. If it is to be changed, that is the texture's alone.
    [[nodiscard]] Array<std::uint8_t> memory_of(Texture& texture, bool is_changed);

private:
    /// Channels of a texture, as bytes of one storage.
    struct Stored {
        StoragePtr storage;
        Order order{};
    };

    [[nodiscard]] std::vector<TexturePtr> buffers_in(const Builtin& builtin,
                                                     std::span<const Value> arguments);
    [[nodiscard]] Stored stored(Texture& texture, Mask channels);
    void compute(Texture& texture);
    void store_recomputed_under(const Texture& texture);
    [[nodiscard]] StoragePtr launch(const Texture& texture);
    void store(Texture& texture);
    void gather(const Builtin& builtin, Texture& active, Mask mask, Texture& source,
                const std::shared_ptr<const Numbers>& numbers);
    void blur(const Builtin& builtin, Texture& active, Mask mask, Texture& source, float size);

    std::shared_ptr<KernelRunner> kernel_runner_;
    Size size_;
    bool fuses_;
    std::uint32_t iteration_ = 0;  ///< Zero until the run has looped.
};

}  // namespace yoke::fl::detail
