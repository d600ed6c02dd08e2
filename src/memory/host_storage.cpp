#include "memory/host_storage.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// From here up, memory comes straight from the system.
constexpr std::size_t min_mapped_size = std::size_t{256} << 10;
constexpr std::size_t huge_page_size = std::size_t{2} << 20;

std::size_t system_page_size() {
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::byte* allocate_zeros(std::size_t size) {
    void* memory = nullptr;
    if (size < min_mapped_size) {
        memory = std::aligned_alloc(host_alignment, (size / host_alignment + 1) * host_alignment);
        if (memory != nullptr) std::memset(memory, 0, size);
    } else {
        memory = map_staggered(size, system_page_size());
    }
    if (memory == nullptr) throw Error(fmt::format("the host cannot allocate {} bytes", size));
    return static_cast<std::byte*>(memory);
}

}  // namespace

/// Each large array starts at another place in its huge page. Intel's cores hold a load back behind
/// a store whose address agrees in the low 20 bits, as `in[i]` and `out[i]` else would.
std::byte* map_staggered(std::size_t size, std::size_t page_size) {
    static std::atomic<std::size_t> count = 0;
    const std::size_t stagger = 37 * page_size;
    const std::size_t slack = size < huge_page_size ? 0 : std::max(huge_page_size, page_size);
    size = divide_up(size, page_size) * page_size;
    void* const mapped =
        mmap(nullptr, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    auto* const begin = static_cast<std::byte*>(mapped);
    if (slack == 0) return begin;
    const std::size_t skip = (++count * stagger - reinterpret_cast<std::uintptr_t>(begin)) % slack;
    if (skip > 0) munmap(begin, skip);
    munmap(begin + skip + size, slack - skip);
#ifdef MADV_HUGEPAGE
    madvise(begin + skip, size, MADV_HUGEPAGE);
#endif
    return begin + skip;
}

HostStorage::~HostStorage() {
    for (const auto& pin : detach()) pin->end();
    if (!owned_ || data_ == nullptr) return;
    if (size_ < min_mapped_size) {
        std::free(data_);
    } else {
        munmap(data_, size_);
    }
}

std::byte* HostStorage::data() {
    if (data_ == nullptr && owned_) data_ = allocate_zeros(size_);
    return data_;
}

bool HostStorage::is_aligned_to(std::size_t alignment) const {
    return (owned_ ? host_alignment : reinterpret_cast<std::uintptr_t>(data_)) % alignment == 0;
}

AllocationPtr HostStorage::in_place(std::size_t device, const DeviceMemory& memory) {
    AllocationPtr& buffer = devices_[device].in_place;
    if (!buffer) buffer = memory.adopt(data(), {0, size_});
    return buffer;
}

void HostStorage::try_to_pin(std::size_t device, DeviceMemory& memory) {
    Attachment& attachment = devices_[device];
    if (attachment.pin || attachment.pin_refused) return;
    try {
        if (AllocationPtr pin = memory.pin({data(), size_}))
            attachment.pin = std::make_shared<Pin>(std::move(pin));
    } catch (const DeviceError&) {
        attachment.pin_refused = true;
    }
}

std::shared_ptr<Pin> HostStorage::unpin(std::size_t device) {
    devices_[device].pin_refused = true;
    return devices_[device].pin;
}

Pins HostStorage::detach() {
    Pins pins;
    for (Attachment& attachment : devices_) {
        if (auto pin = std::exchange(attachment, {}).pin) pins.push_back(std::move(pin));
    }
    return pins;
}

std::uint64_t host_memory_size() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * system_page_size();
}

}  // namespace yoke::detail
