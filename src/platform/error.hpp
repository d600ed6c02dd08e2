#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "platform/opencl.hpp"

namespace yoke::detail::platform {

/// A call that fails with one of OpenCL's codes.
class ApiError : public std::runtime_error {
public:
    ApiError(cl_int code, const std::string& cause) : std::runtime_error(cause), code_(code) {}

    [[nodiscard]] cl_int code() const { return code_; }

private:
    cl_int code_;
};

template <class... Values>
[[noreturn]] void fail(cl_int code, fmt::format_string<Values...> cause, Values&&... values) {
    throw ApiError(code, fmt::format(cause, std::forward<Values>(values)...));
}

template <class... Values>
void require(bool holds, cl_int code, fmt::format_string<Values...> cause, Values&&... values) {
    if (!holds) [[unlikely]]
        fail(code, cause, std::forward<Values>(values)...);
}

/// What the client is told of any exception.
[[nodiscard]] ApiError as_api_error(const std::exception_ptr& error);

/// Writes a line to standard error.
void print_error(std::string_view text);

}  // namespace yoke::detail::platform
