#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/range.hpp>

#include "device/image_support.hpp"
#include "memory/array_state.hpp"
#include "prepare/kernel_state.hpp"

namespace yoke::detail {

/// A launch's arguments, with only the shapes of its arrays. It holds for any arrays of those
/// shapes, and keeps none alive.
struct LaunchArguments {
    /// One array, however many arguments name it.
    struct Use : ArrayShape {
        Interval returned{};  ///< Must be on the host when the call returns.
        bool may_touch = false;
        bool may_write = false;
        bool is_image_argument = false;
        /// Set for an image that is larger than any device of the launch has: the most that one
        /// has.
        std::optional<PixelExtent> max_extent{};

        /// What is known of it with no analysis.
        [[nodiscard]] AccessRegions whole() const {
            return {may_touch ? all() : Interval{}, may_write ? all() : Interval{}};
        }
    };

    /// A pointer or an image argument: some bytes of one of the uses.
    struct Pointer {
        std::size_t use = 0;
        Interval bytes;
        bool read_only = false;
    };

    using Slot = std::variant<KernelArgument, Pointer>;

    std::shared_ptr<KernelState> kernel;
    Range range{0};
    InlineVector<Use, 6> uses;
    InlineVector<Slot, 8> slots;            ///< By parameter.
    std::vector<Declaration> declarations;  ///< By parameter. Empty if nothing is declared.
    bool overlapped = false;                ///< This and the next two are as in BoundLaunch.
    bool is_lenient = false;
    bool is_timed = false;
    bool returns_results = false;  ///< All that it writes is to follow it to the host.

    /// Null unless the parameter is given an array.
    [[nodiscard]] const Pointer* pointer(std::size_t parameter) const {
        return std::get_if<Pointer>(&slots[parameter]);
    }
    /// Null unless it is given a value.
    [[nodiscard]] const Bytes* value(std::size_t parameter) const {
        return std::get_if<Bytes>(std::get_if<KernelArgument>(&slots[parameter]));
    }
    /// For a parameter that is a sampler.
    [[nodiscard]] SamplerBits sampler(std::size_t parameter) const {
        SamplerBits bits{};
        std::memcpy(&bits, value(parameter)->data(), sizeof(bits));
        return bits;
    }
    [[nodiscard]] Declaration declaration(std::size_t parameter) const {
        return declarations.empty() ? Declaration{} : declarations[parameter];
    }
    /// Whether the kernel may write through a pointer, or it is declared as a result and could.
    [[nodiscard]] bool is_writable(std::size_t parameter) const {
        const Declaration said = declaration(parameter);
        const bool is_result = (said.overwrite || said.kind == Declaration::Kind::reduce) &&
                               !kernel->parameters[parameter].is_const;
        return (kernel->may_write[parameter] || is_result) && !pointer(parameter)->read_only;
    }
    /// Null unless the parameter is an image.
    [[nodiscard]] const ImageShape* image(std::size_t parameter) const {
        return kernel->parameters[parameter].image ? &*uses[pointer(parameter)->use].image
                                                   : nullptr;
    }
    /// Of what a parameter points to. For an image, of a pixel.
    [[nodiscard]] std::uint64_t element_size(std::size_t parameter) const {
        const ImageShape* const own = image(parameter);
        return own != nullptr ? own->pixel_bytes : kernel->parameters[parameter].type.size;
    }
    /// The first that points to a use.
    [[nodiscard]] std::size_t parameter_of(std::size_t use) const {
        std::size_t i = 0;
        while (pointer(i) == nullptr || pointer(i)->use != use) ++i;
        return i;
    }
    /// Whether a pointer starts where no sub-buffer with this alignment could.
    [[nodiscard]] bool has_unaligned_argument(std::size_t alignment) const {
        return std::ranges::any_of(slots, [&](const Slot& slot) {
            const auto* given = std::get_if<Pointer>(&slot);
            return given != nullptr && given->bytes.begin % alignment != 0;
        });
    }

    /// Of all its local arguments.
    [[nodiscard]] std::uint64_t local_bytes() const {
        std::uint64_t bytes = 0;
        for (const Slot& slot : slots) {
            if (const auto* local = std::get_if<LocalBytes>(std::get_if<KernelArgument>(&slot)))
                bytes += local->size;
        }
        return bytes;
    }
};

/// A launch that has passed every check that does not depend on other work.
struct PreparedLaunch : LaunchArguments {
    Grid grid;
    std::uint64_t whole_group_width = 0;  ///< For when it runs in one piece.
    int loop_magnitude = 0;  ///< About the logarithm of the work that its scalars give its loops.
    Piece active{};          ///< See LaunchBounds::Result.
    DeviceSetPtr devices;
    bool may_not_fit = false;  ///< Its arrays are too large for some device to hold them whole.
    /// Its devices' capacities depend on what its index tables will hold when its turn comes.
    bool awaits_tables = false;
    /// Null if no check needed it. The launch then fits each of its devices whole.
    SplitAnalysisPtr analysis;

    [[nodiscard]] std::uint64_t items() const { return product(grid.size); }

    /// What some ids do to a use: by an analysis or, with none, at most.
    [[nodiscard]] AccessRegions regions(const SplitAnalysis* by, std::size_t use,
                                        const Piece& ids) const {
        return by != nullptr ? by->uses[use].footprint.touch(ids) : uses[use].whole();
    }
};

using PreparedLaunchPtr = std::shared_ptr<const PreparedLaunch>;

/// Whether all of a launch's arrays fit whole, in buffers and in a total of at most so many bytes.
/// `images` may be null if the kernel takes none.
[[nodiscard]] inline bool arrays_fit(const LaunchArguments& launch, const ImageSupport* images,
                                     std::uint64_t max_buffer, std::uint64_t capacity) {
    std::uint64_t total = 0;
    for (const LaunchArguments::Use& use : launch.uses) {
        const bool is_image = images != nullptr && use.is_image_argument;
        if (is_image && !images->can_make(*use.image)) return false;
        const std::uint64_t size = is_image ? images->memory_for(*use.image) : use.size;
        if (size > max_buffer) return false;
        total += size;
    }
    return total <= capacity;
}

}  // namespace yoke::detail
