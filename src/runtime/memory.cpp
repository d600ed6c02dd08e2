#include "runtime/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

constexpr std::size_t most_spares = 8;
constexpr std::size_t page_size = 4096;
/// From here up, memory comes straight from the system, and costs nothing until it is touched.
constexpr std::size_t least_mapped_size = 64 * page_size;

std::byte* allocate_zeros(std::size_t size) {
    void* memory = nullptr;
    if (size < least_mapped_size) {
        memory = std::aligned_alloc(page_size, (size / page_size + 1) * page_size);
        if (memory != nullptr) std::memset(memory, 0, size);
    } else {
        memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) memory = nullptr;
#ifdef MADV_HUGEPAGE
        if (memory != nullptr) madvise(memory, size, MADV_HUGEPAGE);
#endif
    }
    if (memory == nullptr) throw Error(fmt::format("the host cannot allocate {} bytes", size));
    return static_cast<std::byte*>(memory);
}

}  // namespace

SpareBuffers::Buffer SpareBuffers::take(std::uint64_t size) {
    {
        // A small one must fit exactly, as it may be bound as constant memory.
        const std::uint64_t most = size < least_mapped_size ? size : 2 * size;
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find_if(
            buffers_, [&](Buffer spare) { return spare.size >= size && spare.size <= most; });
        if (found != buffers_.end()) {
            const Buffer buffer = *found;
            buffers_.erase(found);
            return buffer;
        }
    }
    return {backend_->allocate(size), size};
}

void SpareBuffers::put(Buffer buffer) {
    const std::lock_guard lock(mutex_);
    buffers_.push_back(buffer);
    std::uint64_t held = 0;
    for (const Buffer spare : buffers_) held += spare.size;
    for (; buffers_.size() > most_spares || held > backend_->info().global_memory / 8;
         buffers_.pop_front()) {
        held -= buffers_.front().size;
        backend_->release(buffers_.front().id);
    }
}

void SpareBuffers::clear() {
    const std::lock_guard lock(mutex_);
    for (; !buffers_.empty(); buffers_.pop_front()) backend_->release(buffers_.front().id);
}

Allocation::Allocation(const std::shared_ptr<SpareBuffers>& spares, Interval bytes)
    : bytes_(bytes) {
    const SpareBuffers::Buffer buffer = spares->take(bytes.size());
    id_ = buffer.id;
    dispose_ = [spares, buffer] { spares->put(buffer); };
}

HostStorage::~HostStorage() {
    detach();
    if (!owned_ || data_ == nullptr) return;
    if (size_ < least_mapped_size) {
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
    return (owned_ ? page_size : reinterpret_cast<std::uintptr_t>(data_)) % alignment == 0;
}

std::shared_ptr<Allocation> HostStorage::in_place(std::size_t device,
                                                  const std::shared_ptr<Backend>& backend) {
    auto& buffer = devices_[device].in_place;
    if (!buffer) {
        buffer = std::make_shared<Allocation>(backend, backend->adopt({data(), size_}),
                                              Interval{0, size_});
    }
    return buffer;
}

void HostStorage::try_to_pin(std::size_t device, const std::shared_ptr<Backend>& backend,
                             const PinBudget& budget) {
    Attachment& attachment = devices_[device];
    if (attachment.pin || attachment.pin_refused || size_ > *budget) return;
    try {
        attachment.pin = std::make_unique<Allocation>(backend, backend->pin({data(), size_}),
                                                      Interval{0, size_});
    } catch (const DeviceError&) {
        attachment.pin_refused = true;
        return;
    }
    *budget -= size_;
    attachment.budget = budget;
}

void HostStorage::detach() {
    for (Attachment& attachment : devices_) {
        if (attachment.pin) *attachment.budget += size_;
        attachment = {};
    }
}

std::uint64_t host_memory_size() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace yoke::detail
