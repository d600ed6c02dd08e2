#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace yoke::io {

enum class FileFormat : std::uint8_t { npy, npz, csv, raw, png, jpeg, bmp };

/// The format that a name's ending stands for, in any case.
[[nodiscard]] std::optional<FileFormat> format_of(const std::filesystem::path& path);

/// Whether the name ends in .png, .jpg, .jpeg or .bmp.
[[nodiscard]] bool is_image_name(const std::filesystem::path& path);

}  // namespace yoke::io
