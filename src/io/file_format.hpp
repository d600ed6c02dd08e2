#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace yoke::io {

enum class FileFormat : std::uint8_t { npy, png, jpeg, bmp };

/// The format that a name ending in .npy, .png, .jpg, .jpeg or .bmp stands for, in any case.
[[nodiscard]] std::optional<FileFormat> format_of(const std::filesystem::path& path);

}  // namespace yoke::io
