#include "io/file_format.hpp"

#include <cctype>
#include <string>

namespace yoke::io {

std::optional<FileFormat> format_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (extension == ".npy") return FileFormat::npy;
    if (extension == ".png") return FileFormat::png;
    if (extension == ".jpg" || extension == ".jpeg") return FileFormat::jpeg;
    if (extension == ".bmp") return FileFormat::bmp;
    return std::nullopt;
}

}  // namespace yoke::io
