#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

#include <yoke/array.hpp>

#include "fl/graph/builtins.hpp"

namespace yoke::fl::detail {

/// Four bytes for each pixel, on whichever devices have them.
struct Storage {
    Array<std::uint8_t> bytes;
    bool is_borrowed = false;        ///< It is an input or a cache's, so it must never change.
    mutable bool is_shared = false;  ///< A handle to the array may outlive it; see TexturePool.
};
using StoragePtr = std::shared_ptr<const Storage>;

/// For each of FL's channels, which of a pixel's bytes it is.
using Order = std::array<std::uint8_t, 4>;
inline constexpr Order bgra{0, 1, 2, 3};
inline constexpr Order rgba{2, 1, 0, 3};

using Table = std::array<std::uint8_t, 256>;
using Mask = std::bitset<4>;

/// An instruction's numbers, which reach a kernel as data, so that no change to them costs a build.
struct Numbers {
    std::vector<std::uint32_t> words;    ///< By slot: a float's bits, or an integer.
    std::vector<std::uint32_t> array{};  ///< The bytes of its array, if it takes one.
};

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// How to compute one channel of a texture at any pixel. What it stands for never changes, but it
/// becomes a load once it has been computed.
struct Node {
    enum class Kind : std::uint8_t {
        constant,  ///< `byte`.
        load,      ///< Byte `byte` of the pixel in `storage`.
        table,     ///< `table`, at the first input.
        element,   ///< `builtin` for channel `byte`, on the active byte and then its buffers'.
        gather,    ///< `builtin` on byte `byte` of `storage`, or on all four. It gives floats.
        part,      ///< The byte of the first input, a gather; of four, that at `byte`.
    };
    static constexpr std::uint8_t all_four = 4;

    Kind kind = Kind::constant;
    std::uint8_t byte = 0;
    std::uint8_t earlier_channels = 0;  ///< That were enabled.
    std::array<NodePtr, 3> inputs{};
    StoragePtr storage{};
    std::shared_ptr<const Table> table{};
    const Builtin* builtin = nullptr;
    std::shared_ptr<const Numbers> numbers{};

    bool was_computed = false;   ///< By a kernel that did not store it.
    bool is_recomputed = false;  ///< That kernel also redid an earlier one's work to reach it.
};

/// A script's buffer. Masks, copies and rearrangements only move these pointers, and what none
/// leads to is never computed.
struct Texture {
    std::array<NodePtr, 4> channels;
    std::uint32_t iteration = 0;  ///< The iteration of a loop in which it last changed.
    bool was_cut_mid_iteration = false;
};
using TexturePtr = std::shared_ptr<Texture>;

/// The nodes that a texture needs, each once and after its inputs.
[[nodiscard]] std::vector<Node*> nodes_of(const Texture& texture);

/// Marks the texture's nodes as having gone into a kernel.
void note_computed(const Texture& texture);

/// The recomputed nodes that the texture's new nodes rest on. Left unstored, they make each kernel
/// longer than the last.
[[nodiscard]] std::vector<NodePtr> recomputed_under(const Texture& texture);

[[nodiscard]] inline NodePtr load_of(StoragePtr storage, std::uint8_t byte) {
    return std::make_shared<Node>(
        Node{.kind = Node::Kind::load, .byte = byte, .storage = std::move(storage)});
}

[[nodiscard]] Texture texture_on(const StoragePtr& storage, Order order);
[[nodiscard]] Texture blank_texture();

}  // namespace yoke::fl::detail
