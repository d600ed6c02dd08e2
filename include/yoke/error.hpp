#pragma once

#include <stdexcept>
#include <string>

namespace yoke {

/// Every failure in yoke is an Error. Its message names what was asked, the limit and what to try.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A request that was refused before anything ran. No array has changed.
class ArgumentError : public Error {
public:
    using Error::Error;
};

/// Source that cannot be read or compiled. The message holds each failing device's log.
class BuildError : public Error {
public:
    using Error::Error;
};

/// A driver call or a queued command failed.
class DeviceError : public Error {
public:
    DeviceError(const std::string& message, int code) : Error(message), code_(code) {}

    /// The OpenCL error code.
    [[nodiscard]] int code() const noexcept { return code_; }

private:
    int code_;
};

}  // namespace yoke
