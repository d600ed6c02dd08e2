#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "io/byte_source.hpp"
#include "io/stream.hpp"

namespace yoke::io {

/// A regular file, open for reading. Failures throw FileError.
class InputFile final : public ByteSource {
public:
    explicit InputFile(std::filesystem::path path);

    void read(std::span<std::byte> bytes) override;

    /// Whether these bytes come next. It consumes nothing.
    [[nodiscard]] bool continues_with(std::string_view signature);

    /// In bytes from the start.
    [[nodiscard]] std::uint64_t position() const;
    void seek(std::uint64_t position);

    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::uint64_t remaining() const override;

    [[nodiscard]] const std::filesystem::path& path() const override { return path_; }
    [[nodiscard]] std::FILE* stream() const { return stream_.get(); }

private:
    std::filesystem::path path_;
    std::uint64_t size_ = 0;
    Stream stream_;
};

}  // namespace yoke::io
