#include "io/npz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "io/file_error.hpp"
#include "io/input_file.hpp"

#ifdef YOKE_HAS_ZIP
#include <zip.h>
#endif

namespace yoke::io {

#ifdef YOKE_HAS_ZIP
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(InputFile& file) {
    if (!file.continues_with("PK")) throw FileError(file.path(), "not an .npz archive");
    int code = 0;
    Archive archive(zip_open(file.path().c_str(), ZIP_RDONLY, &code), zip_discard);
    if (archive) return archive;
    // An archive's directory is at its end.
    if (code == ZIP_ER_NOZIP) throw FileError(file.path(), "the file is truncated");
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string problem = zip_error_strerror(&error);
    zip_error_fini(&error);
    throw FileError(file.path(), "unusable archive: " + problem);
}

struct StoredArray {
    std::string key;
    zip_stat_t member;
};

/// Archivers add folders and hidden files, which are passed over.
std::vector<StoredArray> arrays_in(zip_t& archive) {
    std::vector<StoredArray> arrays;
    for (zip_int64_t index = 0; index < zip_get_num_entries(&archive, 0); ++index) {
        zip_stat_t member;
        if (zip_stat_index(&archive, index, 0, &member) != 0) continue;
        std::filesystem::path name = member.name;
        if (name.extension() != ".npy" || name.filename().string().starts_with("._")) continue;
        arrays.push_back({name.replace_extension().string(), member});
    }
    return arrays;
}

std::string list_keys(const std::vector<StoredArray>& arrays) {
    constexpr std::size_t max_shown = 50;
    std::vector<std::string_view> keys;
    for (const StoredArray& array : std::span(arrays).first(std::min(arrays.size(), max_shown))) {
        keys.emplace_back(array.key);
    }
    if (arrays.size() > max_shown) keys.emplace_back("...");
    return fmt::to_string(fmt::join(keys, ", "));
}

StoredArray find_array(zip_t& archive, const std::filesystem::path& path,
                       const std::optional<std::string>& key) {
    const std::vector<StoredArray> arrays = arrays_in(archive);
    if (arrays.empty()) throw FileError(path, "it holds no arrays");
    if (!key && arrays.size() == 1) return arrays.front();
    if (!key) {
        throw FileError(path, fmt::format("it holds {} arrays, so add :KEY to choose one of {}",
                                          arrays.size(), list_keys(arrays)));
    }
    const auto found = std::ranges::find_if(arrays, [&](const StoredArray& array) {
        return array.key == *key || array.member.name == *key;
    });
    if (found != arrays.end()) return *found;
    throw FileError(path, fmt::format("it has no array '{}'; it has {}", *key, list_keys(arrays)));
}

class ZipMember final : public ByteSource {
public:
    ZipMember(Archive archive, const zip_stat_t& member, std::uint64_t archive_bytes,
              std::filesystem::path name)
        : archive_(std::move(archive)), name_(std::move(name)), remaining_(member.size) {
        const bool is_stored = member.comp_method == ZIP_CM_STORE;
        if (!is_stored && member.comp_method != ZIP_CM_DEFLATE) {
            fail("it is not compressed as NumPy does it: save it with numpy.savez_compressed()");
        }
        const std::uint64_t present = std::min<std::uint64_t>(member.comp_size, archive_bytes);
        if (member.size / (is_stored ? 1 : max_deflate_ratio) > present) {
            fail(fmt::format("it claims {} bytes, which its {} cannot hold", member.size, present));
        }
        file_.reset(zip_fopen_index(archive_.get(), member.index, 0));
        if (!file_) fail(zip_strerror(archive_.get()));
    }

    void read(std::span<std::byte> bytes) override {
        if (bytes.size() > remaining_ || read_some(bytes) != bytes.size()) fail("it is truncated");
        remaining_ -= bytes.size();
        // libzip compares the checksum when a read meets the end.
        std::byte extra{};
        if (remaining_ == 0 && read_some({&extra, 1}) != 0) fail("it is longer than it claims");
    }

    [[nodiscard]] std::uint64_t remaining() const override { return remaining_; }
    [[nodiscard]] const std::filesystem::path& path() const override { return name_; }

private:
    std::size_t read_some(std::span<std::byte> bytes) {
        const zip_int64_t count = zip_fread(file_.get(), bytes.data(), bytes.size());
        if (count < 0) fail(zip_file_strerror(file_.get()));
        return static_cast<std::size_t>(count);
    }

    [[noreturn]] void fail(const std::string& problem) const {
        throw FileError(name_, "unusable array: " + problem);
    }

    Archive archive_;
    std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_{nullptr, zip_fclose};
    std::filesystem::path name_;
    std::uint64_t remaining_;
};

}  // namespace

NpyReader open_npz(const std::filesystem::path& path, const std::optional<std::string>& key) {
    InputFile file(path);
    Archive archive = open_archive(file);
    const StoredArray array = find_array(*archive, path, key);
    return NpyReader(std::make_unique<ZipMember>(std::move(archive), array.member, file.size(),
                                                 path.string() + ":" + array.key));
}
#else
NpyReader open_npz(const std::filesystem::path& path, const std::optional<std::string>& /*key*/) {
    throw FileError(path,
                    "this build of yoke cannot read .npz: save the array with numpy.save(), or "
                    "install libzip (libzip-dev) and build again");
}
#endif

}  // namespace yoke::io
