#include "program/binary_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "program/cache_trim.hpp"

namespace yoke::detail {
namespace {

/// An entry is this line, a line with a checksum of its key and contents, and the contents.
constexpr std::string_view magic_and_version = "yoke cache 2\n";
static_assert(magic_and_version.starts_with(cache_magic));

constexpr std::uintmax_t max_entry_bytes = std::uintmax_t{1} << 30;

std::string header_for(std::string_view key, std::string_view contents) {
    return fmt::format("{}{}\n", magic_and_version, BinaryCache::key({key, contents}));
}

bool is_file_name(std::string_view key) {
    return !key.empty() && !key.starts_with('.') && key.find('/') == std::string_view::npos;
}

std::optional<std::string> read_entry(const std::filesystem::path& path, std::string_view key) {
    // This also fails for a folder or a pipe, which could not be opened without risk of blocking.
    std::error_code error;
    if (std::filesystem::file_size(path, error) > max_entry_bytes || error) return std::nullopt;

    // The entry may have been replaced by now, so the size to read is that of the open file.
    std::ifstream stream(path, std::ios::binary | std::ios::ate);
    const std::streamsize size = stream.tellg();
    const std::size_t header_size = header_for(key, {}).size();
    if (std::cmp_less(size, header_size)) return std::nullopt;

    std::string entry(static_cast<std::size_t>(size), '\0');
    if (!stream.seekg(0).read(entry.data(), size)) return std::nullopt;
    if (!entry.starts_with(header_for(key, std::string_view(entry).substr(header_size)))) {
        return std::nullopt;
    }
    entry.erase(0, header_size);
    return entry;
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

/// There is no fsync: an entry torn by a power cut fails its checksum, and is only a miss.
bool write_entry(const std::filesystem::path& path, std::string_view header,
                 std::string_view contents) {
    std::string temporary = fmt::format("{}{}XXXXXX", path.string(), cache_temporary_suffix);
    const int descriptor = ::mkostemp(temporary.data(), O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool written = write_all(descriptor, header) && write_all(descriptor, contents);
    const bool closed = ::close(descriptor) == 0;
    if (written && closed && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
    ::unlink(temporary.c_str());
    return false;
}

}  // namespace

std::string BinaryCache::key(std::initializer_list<std::string_view> parts) {
    // Hashing each part alone keeps the boundaries between them.
    const auto digest = [](std::string_view bytes) {
        const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
        return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
    };
    std::string digests;
    for (const std::string_view part : parts) digests += digest(part);
    return digest(digests);
}

std::optional<std::string> BinaryCache::load(const std::string& key) const {
    if (!enabled() || !is_file_name(key)) return std::nullopt;
    try {
        const std::filesystem::path path = folder_ / key;
        std::optional<std::string> contents = read_entry(path, key);
        // Access times are often not kept, so the modification time stands for the latest use.
        if (contents) ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
        return contents;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

bool BinaryCache::store(const std::string& key, std::string_view contents) const {
    if (!enabled() || !is_file_name(key)) return false;
    try {
        const std::string header = header_for(key, contents);
        const std::uint64_t bytes = counted_cache_bytes(header.size() + contents.size());
        // A trim lists the whole folder, so it makes room for many stores.
        const std::uint64_t slack = max_bytes_ / 16;
        if (bytes > max_entry_bytes || bytes > max_bytes_ - slack) return false;
        std::filesystem::create_directories(folder_);
        if (untrimmed_bytes_.fetch_add(bytes) + bytes > slack) {
            untrimmed_bytes_ = 0;
            trim_cache(folder_, max_bytes_ - slack - bytes);
        }
        return write_entry(folder_ / key, header, contents);
    } catch (const std::exception&) {
        return false;
    }
}

}  // namespace yoke::detail
