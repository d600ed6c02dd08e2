#pragma once

#include <filesystem>
#include <string>

#include <yoke/error.hpp>

namespace yoke::io {

/// A file that cannot be read or written. The message is "PATH: PROBLEM".
class FileError : public Error {
public:
    FileError(const std::filesystem::path& path, const std::string& problem)
        : Error(path.string() + ": " + problem) {}
};

}  // namespace yoke::io
