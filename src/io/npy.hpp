#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "io/input_file.hpp"
#include "io/npy_header.hpp"
#include "io/output_file.hpp"

namespace yoke::io {

/// Reads a NumPy array in two steps, so that the data can go straight to where it is wanted.
/// Failures throw FileError.
class NpyReader {
public:
    /// Reads the header, and checks that the file holds just the data that it announces.
    explicit NpyReader(const std::filesystem::path& path);

    [[nodiscard]] const NpyLayout& layout() const { return header_.layout; }

    /// Fills layout().bytes() bytes, in C order and this machine's byte order. Call it once.
    void read(std::span<std::byte> data);

private:
    InputFile file_;
    NpyHeader header_;
};

/// Writes layout.bytes() bytes that are in C order and this machine's byte order.
void write_npy(OutputFile& file, const NpyLayout& layout, std::span<const std::byte> data);

}  // namespace yoke::io
