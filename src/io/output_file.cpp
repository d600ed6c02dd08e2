#include "io/output_file.hpp"

#include <fmt/core.h>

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

    draft_ = target_.parent_path() / fmt::format(".yoke-{:08x}.tmp", std::random_device()());
    stream_.reset(std::fopen(draft_.c_str(), "wbx"));
    if (!stream_) fail(errno == ENOENT ? "its folder does not exist" : last_error());
    if (fs::exists(old)) fs::permissions(draft_, old.permissions(), error);
}

OutputFile::~OutputFile() {
    std::error_code ignored;
    if (!draft_.empty()) fs::remove(draft_, ignored);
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
    if (draft_.empty()) return;
    std::error_code error;
    fs::rename(draft_, target_, error);
    if (error) fail(error.message());
    draft_.clear();
}

void OutputFile::fail(const std::string& reason) const {
    throw FileError(path_, "cannot write: " + reason);
}

}  // namespace yoke::io
