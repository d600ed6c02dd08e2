#pragma once

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <yoke/element.hpp>

#include "memory/directory.hpp"
#include "memory/host_storage.hpp"
#include "plan/access_history.hpp"
#include "plan/image_shape.hpp"

namespace yoke::detail {

struct Deferred;
class Partition;

/// What never changes of an array.
struct ArrayShape {
    enum class Kind : std::uint8_t {
        owned,
        wrapped,
        borrowed,  ///< A plain vector, for the length of one launch.
    };

    ElementType type;
    std::uint64_t size = 0;  ///< In bytes.
    Kind kind = Kind::owned;
    bool read_only = false;
    std::optional<ImageShape> image{};

    /// Whether devices hold it in image objects. An image1d_buffer_t is in plain buffers.
    [[nodiscard]] bool has_image_objects() const {
        return image && image->kind != ImageKind::image1d_buffer;
    }

    [[nodiscard]] Interval all() const { return {0, size}; }

    /// Buffers start on whole elements, and on a page, so that a slice is aligned as the array is.
    /// An image object starts and ends on a whole row or slice.
    [[nodiscard]] std::uint64_t granule() const {
        return has_image_objects() ? image->outer_pitch() * image->window_alignment()
                                   : std::lcm<std::uint64_t>(type.size, 4096);
    }
    [[nodiscard]] Interval on_granule(Interval bytes) const {
        return {bytes.begin == 0 ? 0 : bytes.begin - bytes.begin % granule(),
                has_image_objects() ? std::min(size, divide_up(bytes.end, granule()) * granule())
                                    : bytes.end};
    }
};

/// What a runtime knows of one array. The scheduler's lock guards all that can change.
// NOLINTNEXTLINE(misc-multiple-inheritance): one base is plain data.
struct ArrayState : ArrayShape, std::enable_shared_from_this<ArrayState> {
    /// Owned, and all zeros.
    ArrayState(ElementType element, std::uint64_t bytes, const std::shared_ptr<HostPool>& pool);
    /// On the caller's memory.
    ArrayState(ElementType element, std::span<std::byte> memory, Kind how, bool is_read_only,
               const std::shared_ptr<HostPool>& pool);
    ArrayState(const ArrayState&) = delete;
    ArrayState& operator=(const ArrayState&) = delete;
    ~ArrayState() { drop_buffers(); }

    /// A new array of zeros, with this one's type and settings. An image keeps its size.
    [[nodiscard]] std::shared_ptr<ArrayState> make_alike(std::uint64_t bytes) const;

    /// Its memory on the host, which is allocated now if need be. That may make filled bytes
    /// current there. Throws Error if the host has no room.
    [[nodiscard]] std::byte* host_data() {
        if (host->block() == nullptr) allocate_on_host();
        return host->block()->memory().data();
    }

    /// Null if the device has none that holds them all.
    [[nodiscard]] Allocation* buffer_with(std::size_t device, Interval bytes) const {
        for (const AllocationPtr& buffer : devices[device].allocations) {
            if (buffer->bytes().contains(bytes)) return buffer.get();
        }
        return nullptr;
    }
    /// Gives up one buffer, or all, and saves nothing of them.
    void drop_buffer(std::size_t device, Allocation& buffer);
    void drop_buffers();

    /// Whether a live view stands in the way of work that reads and writes these regions.
    [[nodiscard]] bool conflicts_with_view(const Region& read, const Region& written) const;

    [[nodiscard]] bool has_writing_view() const {
        return std::ranges::any_of(views, &LiveView::writes);
    }

    struct OnDevice {
        std::vector<AllocationPtr> allocations;  ///< Disjoint.
        std::array<std::uint64_t, 2> staged{};   ///< Bytes so far, up and down.
        /// Small moves go where the latest launch on the array did, and are tracked as it was.
        std::size_t queue = 0;
        Tracking tracking = Tracking::times;
        std::uint64_t turn = 0;  ///< See take_routes().
    };

    struct LiveView {
        Interval bytes;
        bool writes = false;
        bool is_external = false;  ///< See ExternalAccess.
        bool is_map =
            false;  ///< It refuses nothing, but launches must touch no more than they need.
    };

    const std::shared_ptr<HostStorage> host;
    std::vector<OnDevice> devices;
    Directory directory;
    std::uint64_t host_turn = 0;
    Bytes pattern;  ///< Of the filled bytes, over and over from byte 0.

    std::optional<bool> zero_copy;
    bool pin_eagerly = false;  ///< It is known to make many trips, so it is pinned for the first.
    std::list<LiveView> views;
    bool ended = false;  ///< Released, or replaced by a resize.

    // What follows is kept for the code that issues work.

    /// For errors: what the latest kernel that wrote it calls it.
    std::shared_ptr<const std::string> label;
    AccessHistory history;
    bool awaits_first_device = false;    ///< It has yet to teach the UploadPredictor.
    std::uint64_t moved_bytes = 0;       ///< For the launch that is being issued.
    std::uint64_t spared_bytes = 0;      ///< What analysis has cost its launches, as bytes moved.
    std::uint64_t version_as_table = 0;  ///< When a launch last thought of reading it as one.
    std::shared_ptr<Partition> partition;

    std::list<std::shared_ptr<Deferred>> deferred;  ///< Operations on it that are yet to be issued.
    Interval awaited;  ///< What the last of those will bring to the host.

private:
    void allocate_on_host();
};

using ArrayPtr = std::shared_ptr<ArrayState>;
using ArrayList = InlineVector<ArrayPtr, 8>;

/// The size of an array in bytes. Throws ArgumentError if no machine could hold it.
[[nodiscard]] std::uint64_t array_bytes(ElementType type, std::uint64_t count);

}  // namespace yoke::detail
