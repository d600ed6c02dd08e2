#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "io/file_error.hpp"

namespace yoke::io {
namespace {

namespace fs = std::filesystem;

bool is_device_or_pipe(const fs::path& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    if (is_device_or_pipe(path_)) {
        stream_.reset(std::fopen(path_.c_str(), "wb"));
        if (!stream_) fail(last_error());
        return;
    }

    std::error_code error;
    target_ = fs::weakly_canonical(path_, error);
    if (error) fail(error.message());
    const fs::file_status old = fs::status(target_, error);
    if (fs::is_directory(old) || !target_.has_filename()) fail("it is a folder");

    open_unnamed_temporary();
    if (!stream_) {
        const fs::path name = new_temporary_name();
        named_temporary_.emplace(name, [&] {
            stream_.reset(std::fopen(name.c_str(), "wbxe"));
            if (!stream_) fail(errno == ENOENT ? "its folder does not exist" : last_error());
        });
    }
    if (fs::exists(old)) fs::permissions(temporary_path(), old.permissions(), error);
}

/// It leaves `stream_` null if it cannot.
void OutputFile::open_unnamed_temporary() {
    const fs::path folder = target_.has_parent_path() ? target_.parent_path() : ".";
    const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return;
    unnamed_temporary_.reset(::fdopen(descriptor, "wb"));
    if (!unnamed_temporary_) {
        ::close(descriptor);
        return;
    }
    // This shows too that /proc is there, without which the temporary file could never get a name.
    stream_.reset(std::fopen(temporary_path().c_str(), "wbe"));
    if (!stream_) unnamed_temporary_.reset();
}

fs::path OutputFile::new_temporary_name() const {
    return target_.parent_path() / fmt::format(".yoke-{:08x}.tmp", std::random_device()());
}

fs::path OutputFile::temporary_path() const {
    if (unnamed_temporary_)
        return fmt::format("/proc/self/fd/{}", ::fileno(unnamed_temporary_.get()));
    return named_temporary_ ? named_temporary_->path() : path_;
}

void OutputFile::check_writable(const fs::path& path) {
    // Opening a pipe only to close it would end its reader's input.
    if (is_device_or_pipe(path)) return;
    const OutputFile trial(path);
}

void OutputFile::write(std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    if (std::fwrite(bytes.data(), bytes.size(), 1, stream_.get()) != 1) fail(last_error());
}

void OutputFile::close() {
    if (stream_ && std::fclose(stream_.release()) != 0) fail(last_error());
}

void OutputFile::commit() {
    close();
    if (unnamed_temporary_) {
        const auto link_as = [&](const fs::path& name) {
            return ::linkat(AT_FDCWD, temporary_path().c_str(), AT_FDCWD, name.c_str(),
                            AT_SYMLINK_FOLLOW) == 0;
        };
        // Only a rename can replace a file.
        if (!link_as(target_)) {
            const fs::path name = new_temporary_name();
            named_temporary_.emplace(name, [&] {
                if (!link_as(name)) fail(last_error());
            });
        }
        unnamed_temporary_.reset();
    }
    if (!named_temporary_) return;
    std::error_code error;
    fs::rename(named_temporary_->path(), target_, error);
    if (error) fail(error.message());
    named_temporary_.reset();
}

void OutputFile::fail(const std::string& reason) const {
    throw FileError(path_, "cannot write: " + reason);
}

}  // namespace yoke::io
