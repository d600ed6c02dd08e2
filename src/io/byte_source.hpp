#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace yoke::io {

/// The most that DEFLATE shrinks data by, in PNG and in zip archives.
inline constexpr std::uint64_t max_deflate_ratio = 1032;

/// A known number of bytes, which are read in order. Failures throw FileError.
class ByteSource {
public:
    virtual ~ByteSource() = default;

    /// Fills all of `bytes`.
    virtual void read(std::span<std::byte> bytes) = 0;

    [[nodiscard]] std::string read_text(std::size_t bytes) {
        std::string text(bytes, '\0');
        read(std::as_writable_bytes(std::span(text)));
        return text;
    }

    /// Bytes from the current position to the end.
    [[nodiscard]] virtual std::uint64_t remaining() const = 0;

    /// What messages call it.
    [[nodiscard]] virtual const std::filesystem::path& path() const = 0;

protected:
    ByteSource() = default;
    ByteSource(ByteSource&&) = default;
    ByteSource& operator=(ByteSource&&) = default;
};

}  // namespace yoke::io
