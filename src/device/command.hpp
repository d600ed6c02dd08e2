#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include <yoke/detail/inline_vector.hpp>

#include "plan/grid.hpp"
#include "plan/image_shape.hpp"
#include "plan/region.hpp"

namespace yoke::detail {

// Commands are plain data. They name a device's objects by number, and the host's memory by
// address.

enum class BufferId : std::uint64_t { none };
enum class KernelId : std::uint64_t { none };

/// The host's rows start at `from`, and have the box's pitch unless they are packed.
struct Upload {
    BufferId buffer{};
    Box box;
    const std::byte* from = nullptr;
    bool packed = false;
};

struct Download {
    BufferId buffer{};
    Box box;
    std::byte* to = nullptr;
    bool packed = false;
};

/// Half of a *peer copy* between two devices of one network, whose bytes do not pass the host. It
/// may not end until the Receive with its ticket has begun, so that must be submitted next.
struct Send {
    BufferId buffer{};
    Box box;
    std::size_t to = 0;  ///< See DeviceInfo::rank.
    std::uint64_t ticket = 0;
};

/// The other half. Its box has the same width and rows, and it ends after the Send.
struct Receive {
    BufferId buffer{};
    Box box;
    std::size_t from = 0;
    std::uint64_t ticket = 0;
};

/// Within one device's memory. `bytes` and `at` are of the first row.
struct Copy {
    BufferId from{};
    Interval bytes;
    BufferId to{};
    std::uint64_t at = 0;
    std::uint64_t rows = 1;
    std::uint64_t from_pitch = 0;
    std::uint64_t to_pitch = 0;

    [[nodiscard]] Box source() const { return {bytes.begin, bytes.size(), rows, from_pitch}; }
    [[nodiscard]] Box target() const { return {at, bytes.size(), rows, to_pitch}; }
};

/// The pattern's size is a power of two up to `max_pattern`, and divides both ends.
struct Fill {
    static constexpr std::size_t max_pattern = 128;

    BufferId buffer{};
    Interval bytes;
    std::vector<std::byte> pattern;
};

struct LocalBytes {
    std::uint64_t size = 0;
    friend bool operator==(const LocalBytes&, const LocalBytes&) = default;
};

/// The start of a plain buffer, as an image1d_buffer_t.
struct ImageOnBuffer {
    BufferId buffer{};
    ImageShape image{};
    friend bool operator==(const ImageOnBuffer&, const ImageOnBuffer&) = default;
};

/// A part of a plain buffer, from a multiple of DriverTraits::buffer_alignment.
struct SubBuffer {
    BufferId buffer{};
    Interval bytes{};
    friend bool operator==(const SubBuffer&, const SubBuffer&) = default;
};

/// See sampler_bits().
enum class SamplerBits : std::uint32_t {};

using KernelArgument =
    std::variant<BufferId, LocalBytes, Bytes, ImageOnBuffer, SamplerBits, SubBuffer>;

struct Run {
    KernelId kernel{};
    std::size_t dimensions = 1;
    Tile tile;
    std::vector<KernelArgument> arguments;
};

using Command = std::variant<Upload, Download, Send, Receive, Copy, Fill, Run>;

}  // namespace yoke::detail
