#include "program/text_file.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {

std::string read_file(const std::filesystem::path& path) {
    const auto fail = [&](int code) {
        throw BuildError(fmt::format("cannot read '{}': {}", path.string(),
                                     std::generic_category().message(code)));
    };
    std::ifstream stream(path, std::ios::binary);
    if (!stream) fail(errno);
    constexpr std::size_t block_bytes = 16'384;
    std::array<char, block_bytes> block{};
    std::string bytes;
    while (stream && bytes.size() <= max_text_bytes) {
        stream.read(block.data(), block.size());
        bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    }
    if (stream.bad()) fail(errno);
    return bytes;
}

std::string normalised(std::string_view bytes, std::string_view name) {
    if (const std::size_t nul = bytes.find('\0'); nul != std::string_view::npos) {
        throw BuildError(
            fmt::format("cannot read '{}': it holds a NUL byte at offset {}, so it is probably "
                        "UTF-16 or not text; save it as UTF-8",
                        name, nul));
    }
    if (bytes.size() > max_text_bytes) {
        throw BuildError(
            fmt::format("cannot read '{}': it is over the limit of {} MiB for a program's text; "
                        "pass large tables as arrays",
                        name, max_text_mebibytes));
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
    std::string text;
    text.reserve(bytes.size() + 1);
    char previous = '\n';
    for (const char c : bytes) {
        if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
        previous = c;
    }
    if (!text.ends_with('\n')) text += '\n';
    return text;
}

}  // namespace yoke::detail
