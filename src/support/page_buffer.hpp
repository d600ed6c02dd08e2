#pragma once

#include <cstddef>

namespace yoke::detail {

/// Host memory of zeros that starts on a page, and is padded to a multiple of `alignment`.
class PageBuffer {
public:
    static constexpr std::size_t alignment = 4096;
    /// From here up, memory comes straight from the system.
    static constexpr std::size_t min_mapped_size = std::size_t{128} << 10;

    /// Throws Error if the host has no room.
    explicit PageBuffer(std::size_t size);
    PageBuffer(const PageBuffer&) = delete;
    PageBuffer& operator=(const PageBuffer&) = delete;
    ~PageBuffer();

    [[nodiscard]] std::byte* data() const { return data_; }

private:
    std::byte* data_;
    std::size_t size_;
};

/// Zeros that cost nothing until they are touched, for munmap() to free. Null if there is no room.
/// `page_size` is a multiple of the system's.
[[nodiscard]] std::byte* map_staggered(std::size_t size, std::size_t page_size);

[[nodiscard]] std::size_t system_page_size();

/// Whether the process may write the page at an address. It changes no byte.
[[nodiscard]] bool is_writable(void* address);

}  // namespace yoke::detail
