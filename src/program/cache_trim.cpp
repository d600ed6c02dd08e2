#include "program/cache_trim.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

namespace yoke::detail {
namespace {

constexpr std::size_t key_digits = 32;
/// No write takes so long.
constexpr std::time_t abandoned_file_seconds = 3600;

struct CachedFile {
    std::filesystem::path path;
    std::pair<std::time_t, long> used;
    std::uint64_t bytes = 0;
};

/// Up to the length of the magic.
std::string first_bytes(const std::filesystem::path& path) {
    std::string bytes(cache_magic.size(), '\0');
    std::ifstream stream(path, std::ios::binary);
    if (!stream) return bytes;
    bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
}

/// Gives the files that are named as entries are, and deletes abandoned temporary files.
std::vector<CachedFile> list_cache_folder(const std::filesystem::path& folder) {
    std::vector<CachedFile> files;
    const std::time_t now = std::time(nullptr);
    std::error_code error;
    for (std::filesystem::directory_iterator each(folder, error), end; each != end;
         each.increment(error)) {
        const std::string name = each->path().filename();
        const std::size_t digits =
            std::min(name.find_first_not_of("0123456789abcdef"), name.size());
        struct stat status {};
        if (digits != key_digits || ::lstat(each->path().c_str(), &status) != 0 ||
            !S_ISREG(status.st_mode)) {
            continue;
        }
        const std::string_view rest = std::string_view(name).substr(key_digits);
        if (rest.empty()) {
            files.push_back({each->path(),
                             {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                             counted_cache_bytes(status.st_size)});
        } else if (rest.starts_with(cache_temporary_suffix) &&
                   rest.size() == cache_temporary_suffix.size() + 6 &&
                   now - status.st_mtim.tv_sec > abandoned_file_seconds &&
                   cache_magic.starts_with(first_bytes(each->path()))) {
            ::unlink(each->path().c_str());
        }
    }
    return files;
}

std::uint64_t total_bytes(const std::vector<CachedFile>& files) {
    std::uint64_t bytes = 0;
    for (const CachedFile& file : files) bytes += file.bytes;
    return bytes;
}

}  // namespace

void trim_cache(const std::filesystem::path& folder, std::uint64_t max_bytes) {
    std::vector<CachedFile> files = list_cache_folder(folder);
    if (total_bytes(files) <= max_bytes) return;
    // Only now is it worth opening them.
    std::erase_if(files,
                  [](const CachedFile& file) { return first_bytes(file.path) != cache_magic; });
    std::ranges::sort(files, {}, &CachedFile::used);
    std::uint64_t bytes = total_bytes(files);
    for (auto file = files.begin(); bytes > max_bytes; ++file) {
        // A reader that has it open reads on, and to any other it is a miss.
        ::unlink(file->path.c_str());
        bytes -= file->bytes;
    }
}

}  // namespace yoke::detail
