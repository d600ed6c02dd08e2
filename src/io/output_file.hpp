#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "io/signal_cleanup.hpp"
#include "io/stream.hpp"

namespace yoke::io {

/// A file that appears whole or not at all. Until commit() it is a temporary file with no name, of
/// which not even SIGKILL leaves anything; or, on a file system that has no such files, a
/// TemporaryPath. A symbolic link is followed, and a replaced file's permissions are kept. A device
/// or a pipe cannot be replaced, so it is written directly. Failures throw FileError.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// Discards what was not committed.
    ~OutputFile() = default;

    /// Throws if an OutputFile could not be made for this path. It leaves nothing behind.
    static void check_writable(const std::filesystem::path& path);

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

    /// Ends the writing, which is when a full disk may show. To replace several files together,
    /// close them all before committing any.
    void close();

    /// Closes the file and puts it in place.
    void commit();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// A path by which this process can open the temporary file.
    [[nodiscard]] std::filesystem::path temporary_path() const;
    [[nodiscard]] std::FILE* stream() const { return stream_.get(); }

private:
    void open_unnamed_temporary();
    [[nodiscard]] std::filesystem::path new_temporary_name() const;
    [[noreturn]] void fail(const std::string& reason) const;

    std::filesystem::path path_;
    std::filesystem::path target_;  ///< The path with its links resolved.
    Stream unnamed_temporary_;      ///< Keeps it alive once `stream_` is closed.
    std::optional<TemporaryPath> named_temporary_;
    Stream stream_;
};

}  // namespace yoke::io
