#include "support/page_buffer.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

constexpr std::size_t huge_page_size = std::size_t{2} << 20;

std::byte* allocate_zeros(std::size_t size) {
    void* memory = nullptr;
    if (size < PageBuffer::min_mapped_size) {
        constexpr std::size_t alignment = PageBuffer::alignment;
        memory = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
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
    size = (size + page_size - 1) / page_size * page_size;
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

PageBuffer::PageBuffer(std::size_t size) : data_(allocate_zeros(size)), size_(size) {}

PageBuffer::~PageBuffer() {
    if (size_ < min_mapped_size) {
        std::free(data_);
    } else {
        munmap(data_, size_);
    }
}

std::size_t system_page_size() {
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// No call asks this. The kernel adds zero to a word, atomically, and says if that faults.
bool is_writable(void* address) {
    auto* const bytes = static_cast<std::byte*>(address);
    std::byte* const word = bytes - reinterpret_cast<std::uintptr_t>(address) % 4;
    std::uint32_t unused = 0;
    // It wakes the word's waiters only if this comparison holds, and they must allow for that.
    constexpr int add_zero = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x5a5);
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, word, add_zero) >= 0 ||
           errno != EFAULT;
}

}  // namespace yoke::detail
