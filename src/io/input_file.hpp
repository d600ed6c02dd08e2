#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "io/stream.hpp"

namespace yoke::io {

/// A regular file, open for reading. Failures throw FileError.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path);

    /// Fills all of `bytes`.
    void read(std::span<std::byte> bytes);
    [[nodiscard]] std::string read_text(std::size_t bytes);

    /// Whether these bytes come next. It consumes nothing.
    [[nodiscard]] bool continues_with(std::string_view signature);

    /// Bytes from the current position to the end.
    [[nodiscard]] std::uint64_t remaining() const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::FILE* stream() const { return stream_.get(); }

private:
    std::filesystem::path path_;
    std::uint64_t size_ = 0;
    Stream stream_;
};

}  // namespace yoke::io
