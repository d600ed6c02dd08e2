#include "io/file_format.hpp"

#include <cctype>
#include <string>

namespace yoke::io {

std::optional<FileFormat> format_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (extension == ".npy") return FileFormat::npy;
    if (extension == ".npz") return FileFormat::npz;
    if (extension == ".csv" || extension == ".tsv") return FileFormat::csv;
    if (extension == ".bin" || extension == ".raw") return FileFormat::raw;
    if (extension == ".png") return FileFormat::png;
    if (extension == ".jpg" || extension == ".jpeg") return FileFormat::jpeg;
    if (extension == ".bmp") return FileFormat::bmp;
    return std::nullopt;
}

bool is_image_name(const std::filesystem::path& path) {
    const std::optional<FileFormat> format = format_of(path);
    return format == FileFormat::png || format == FileFormat::jpeg || format == FileFormat::bmp;
}

}  // namespace yoke::io
