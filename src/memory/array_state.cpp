#include "memory/array_state.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// Far past any machine, and far enough below 2^63 that sums of offsets cannot overflow.
constexpr std::uint64_t max_array_bytes = std::uint64_t{1} << 48;

/// Clearing so little takes less time than handing the job to another thread.
constexpr std::uint64_t max_cleared_bytes = std::uint64_t{1} << 20;

}  // namespace

std::uint64_t array_bytes(ElementType type, std::uint64_t count) {
    if (type.size == 0) throw ArgumentError("an array's elements cannot have a size of 0");
    if (count > max_array_bytes / type.size) {
        throw ArgumentError(
            fmt::format("an array of {} {} is past the limit of 2^48 bytes", count, type.name()));
    }
    return count * type.size;
}

ArrayState::ArrayState(ElementType element, std::uint64_t bytes,
                       const std::shared_ptr<HostPool>& pool)
    : ArrayShape{element, bytes},
      host(std::make_shared<HostStorage>(bytes, pool)),
      devices(pool->devices()),
      directory(bytes, pool->devices(), false),
      pattern(1) {}

ArrayState::ArrayState(ElementType element, std::span<std::byte> memory, Kind how,
                       bool is_read_only, const std::shared_ptr<HostPool>& pool)
    : ArrayShape{element, memory.size(), how, is_read_only},
      host(std::make_shared<HostStorage>(memory, pool)),
      devices(pool->devices()),
      directory(memory.size(), pool->devices(), true) {}

ArrayPtr ArrayState::make_alike(std::uint64_t bytes) const {
    auto array = std::make_shared<ArrayState>(type, bytes, host->pool());
    array->zero_copy = zero_copy;
    array->image = image;
    return array;
}

void ArrayState::allocate_on_host() {
    host->allocate();
    if (pattern != Bytes(1)) return;
    if (host->block()->is_reused) {
        const Region zeros = directory.filled(all());
        if (zeros.size() > max_cleared_bytes) return;
        for (const Interval run : zeros.runs())
            std::memset(host->block()->memory().data() + run.begin, 0, run.size());
    }
    directory.adopt_filled(MemoryId::host);
}

void ArrayState::drop_buffer(std::size_t device, Allocation& buffer) {
    buffer.mark_leaving();
    std::erase_if(devices[device].allocations,
                  [dropped = &buffer](const AllocationPtr& own) { return own.get() == dropped; });
}

void ArrayState::drop_buffers() {
    for (OnDevice& device : devices) {
        for (const AllocationPtr& buffer : device.allocations) buffer->mark_leaving();
        device.allocations.clear();
    }
}

bool ArrayState::conflicts_with_view(const Region& read, const Region& written) const {
    return std::ranges::any_of(views, [&](const LiveView& view) {
        if (view.is_map) return false;
        return !(written & view.bytes).empty() || (view.writes && !(read & view.bytes).empty());
    });
}

}  // namespace yoke::detail
