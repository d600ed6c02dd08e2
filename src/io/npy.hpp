#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "io/byte_source.hpp"
#include "io/npy_header.hpp"
#include "io/output_file.hpp"

namespace yoke::io {

/// Reads a NumPy array in two steps, so that the data can go straight to where it is wanted.
/// Failures throw FileError.
class NpyReader {
public:
    /// Reads the header, and checks that the file holds just the data that it announces.
    explicit NpyReader(const std::filesystem::path& path);
    explicit NpyReader(std::unique_ptr<ByteSource> source);

    [[nodiscard]] const NpyLayout& layout() const { return header_.layout; }

    /// Fills layout().bytes() bytes, in C order and this machine's byte order. Call it once.
    void read(std::span<std::byte> data);

    /// The same, with each value, or each part of a complex one, converted to `type`. Unless that
    /// is their own, both must be is_number(). Throws for a value that it cannot hold.
    void read(std::span<std::byte> data, const NpyType& type);

private:
    std::unique_ptr<ByteSource> source_;
    NpyHeader header_;
};

/// Writes layout.bytes() bytes that are in C order and this machine's byte order.
void write_npy(OutputFile& file, const NpyLayout& layout, std::span<const std::byte> data);

}  // namespace yoke::io
