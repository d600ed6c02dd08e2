#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "io/npy_header.hpp"

namespace yoke::io {

struct CsvOptions {
    std::uint64_t max_mebibytes = 1024;  ///< Of the file.
    bool is_list = false;                ///< Whether lines may break anywhere between values.
};

struct CsvTable {
    NpyLayout layout;  ///< Its shape is (rows, columns) or, for a list, (values).
    std::vector<std::byte> data;
};

/// Reads numbers as spreadsheets and NumPy save them, into a type that is_number(). A heading,
/// titles above it, comments and empty rows are passed over. Throws FileError, with the line, for a
/// value that is missing or ambiguous, or that the type cannot hold.
[[nodiscard]] CsvTable read_csv(const std::filesystem::path& path, const NpyType& type,
                                CsvOptions options = {});

}  // namespace yoke::io
