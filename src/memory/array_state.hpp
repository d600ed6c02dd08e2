#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <yoke/element.hpp>

#include "memory/directory.hpp"
#include "memory/host_storage.hpp"
#include "plan/access_history.hpp"

namespace yoke::detail {

struct Deferred;

/// What a runtime knows of one array. Its mutex guards all that can change.
struct ArrayState : std::enable_shared_from_this<ArrayState> {
    enum class Kind : std::uint8_t {
        owned,
        wrapped,
        lent,  ///< A plain vector, for the length of one launch.
    };

    /// Owned, and all zeros.
    ArrayState(ElementType element, std::uint64_t bytes, std::size_t device_count)
        : type(element),
          size(bytes),
          host(std::make_shared<HostStorage>(bytes, device_count)),
          devices(device_count),
          directory(bytes, device_count),
          filled(all()),
          pattern{std::byte{0}} {}

    /// On the caller's memory.
    ArrayState(ElementType element, std::span<std::byte> memory, Kind how, bool is_read_only,
               std::size_t device_count)
        : type(element),
          size(memory.size()),
          kind(how),
          read_only(is_read_only),
          host(std::make_shared<HostStorage>(memory, device_count)),
          devices(device_count),
          directory(memory.size(), device_count) {}

    [[nodiscard]] Interval all() const { return {0, size}; }

    /// Buffers start on whole elements, and on a page, so that a slice is aligned as the array is.
    [[nodiscard]] std::uint64_t granule() const { return std::lcm<std::uint64_t>(type.size, 4096); }

    [[nodiscard]] Interval on_granule(Interval bytes) const {
        return {bytes.begin - bytes.begin % granule(), bytes.end};
    }

    /// Null if the device has none that holds them all.
    [[nodiscard]] const AllocationPtr& buffer_with(std::size_t device, Interval bytes) const {
        static constinit const AllocationPtr none;
        for (const AllocationPtr& buffer : devices[device].allocations) {
            if (buffer->bytes().contains(bytes)) return buffer;
        }
        return none;
    }

    /// What the directory has on record for a train. While nothing else changes the directory,
    /// more launches within these regions can join the train and tell it nothing.
    struct Berth {
        std::uint64_t train = 0;  ///< Its serial.
        std::uint64_t revision = 0;
        Region read{};
        Region written{};
        BufferId buffer{};
        bool in_place = false;
    };
    struct OnDevice {
        std::vector<AllocationPtr> allocations;  ///< Disjoint.
        std::array<std::uint64_t, 2> staged{};   ///< Bytes so far, up and down.
        bool listed = false;                     ///< Among the transfers's residents.
        /// Small moves go where the latest launch on the array did, and are watched as it was.
        std::size_t queue = 0;
        Tracking watch = Tracking::times;
        Berth berth;
        std::uint64_t turn = 0;  ///< See take_routes().
    };
    struct LiveView {
        Interval bytes;
        bool writes = false;
        bool is_loan = false;
    };

    const ElementType type;
    const std::uint64_t size;  ///< In bytes.
    const Kind kind = Kind::owned;
    const bool read_only = false;

    std::shared_ptr<HostStorage> host;
    std::vector<OnDevice> devices;
    Directory directory;
    std::uint64_t host_turn = 0;

    /// These bytes hold `pattern`, over and over from byte 0, so any place can make them itself.
    Region filled;
    std::vector<std::byte> pattern;

    /// For errors: the latest kernel that wrote it, and the parameter that it was there.
    std::string kernel;
    std::string parameter;

    std::optional<bool> zero_copy;
    bool pin_eagerly = false;  ///< It is known to make many trips, so it is pinned for the first.
    AccessHistory history;
    std::list<LiveView> views;
    std::list<std::shared_ptr<Deferred>> deferred;  ///< Operations on it that are yet to be issued.
    Interval awaited;    ///< What the last of those will bring to the host.
    bool ended = false;  ///< Released, or replaced by a resize.
};

using ArrayPtr = std::shared_ptr<ArrayState>;

}  // namespace yoke::detail
