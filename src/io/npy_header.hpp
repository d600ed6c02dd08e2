#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/byte_source.hpp"

namespace yoke::io {

/// A NumPy element type.
struct NpyType {
    /// The values are NumPy's own letters.
    enum class Kind : char {
        boolean = 'b',
        signed_integer = 'i',
        unsigned_integer = 'u',
        floating = 'f',
        complex = 'c',
        record = 'V',
    };

    Kind kind = Kind::record;
    std::size_t size = 0;  ///< In bytes.
    std::string fields{};  ///< A record's fields, as a Python list in UTF-8; empty for raw bytes.

    /// That of a complex number's two parts; for any other type, itself.
    [[nodiscard]] NpyType component() const;

    /// As NumPy calls it: "float32".
    [[nodiscard]] std::string name() const;

    friend bool operator==(const NpyType&, const NpyType&) = default;
};

/// What an array holds, however it is stored.
struct NpyLayout {
    NpyType type;
    std::vector<std::uint64_t> shape;  ///< Empty for a single value.

    [[nodiscard]] std::uint64_t bytes() const;

    friend bool operator==(const NpyLayout&, const NpyLayout&) = default;
};

struct NpyHeader {
    NpyLayout layout;
    bool fortran_order = false;
    bool byte_swapped = false;  ///< Whether the byte order is not this machine's.
};

inline constexpr std::size_t max_npy_header_bytes = 1 << 20;
inline constexpr std::size_t max_npy_dimensions = 64;

/// Reads a header of version 1, 2 or 3, and leaves the file at its data. Throws FileError.
[[nodiscard]] NpyHeader read_npy_header(ByteSource& file);

/// All that comes before the data, for C order and this machine's byte order.
[[nodiscard]] std::string format_npy_header(const NpyLayout& layout);

}  // namespace yoke::io
