#include "io/input_file.hpp"

#include <algorithm>
#include <utility>

#include "io/file_error.hpp"

namespace yoke::io {

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code error;
    size_ = std::filesystem::file_size(path_, error);
    if (error == std::errc::not_supported) throw FileError(path_, "not a regular file");
    if (error) throw FileError(path_, "cannot read: " + error.message());
    stream_.reset(std::fopen(path_.c_str(), "rb"));
    if (!stream_) throw FileError(path_, "cannot read: " + last_error());
}

void InputFile::read(std::span<std::byte> bytes) {
    if (bytes.empty() || std::fread(bytes.data(), bytes.size(), 1, stream()) == 1) return;
    throw FileError(path_,
                    std::feof(stream()) ? "the file is truncated" : "cannot read: " + last_error());
}

bool InputFile::continues_with(std::string_view signature) {
    if (remaining() < signature.size()) return false;
    const bool matches = read_text(signature.size()) == signature;
    seek(position() - signature.size());
    return matches;
}

std::uint64_t InputFile::position() const {
    return static_cast<std::uint64_t>(std::ftell(stream()));
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes what is read next.
void InputFile::seek(std::uint64_t position) {
    if (std::fseek(stream(), static_cast<long>(position), SEEK_SET) == 0) return;
    throw FileError(path_, "cannot read: " + last_error());
}

std::uint64_t InputFile::remaining() const {
    return size_ - std::min(position(), size_);
}

}  // namespace yoke::io
