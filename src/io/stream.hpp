#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

namespace yoke::io {

struct CloseStream {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
};

/// An owned C stream, which is what libpng and libjpeg work on.
using Stream = std::unique_ptr<std::FILE, CloseStream>;

/// Why the latest call to the C library failed.
[[nodiscard]] inline std::string last_error() {
    return std::generic_category().message(errno);
}

}  // namespace yoke::io
