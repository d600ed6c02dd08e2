#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "platform/error.hpp"

namespace yoke::detail::platform {

/// Where the answer to a query goes.
class Answer {
public:
    Answer(std::size_t room, void* value, std::size_t* size)
        : room_(room), value_(value), size_(size) {}

    void bytes(const void* data, std::size_t size) const {
        require(value_ == nullptr || room_ >= size, CL_INVALID_VALUE,
                "the answer has {} bytes, but there is room for {}", size, room_);
        if (value_ != nullptr && size > 0) std::memcpy(value_, data, size);
        if (size_ != nullptr) *size_ = size;
    }

    /// The type is always named, since its size is part of the answer.
    template <class T>
    void as(const std::type_identity_t<T>& value) const {
        bytes(static_cast<const void*>(&value), sizeof(std::array<T, 1>));
    }

    template <class T>
    void list(const std::vector<T>& values) const {
        bytes(values.data(), std::span(values).size_bytes());
    }

    void text(const std::string& value) const { bytes(value.c_str(), value.size() + 1); }

private:
    std::size_t room_;
    void* value_;
    std::size_t* size_;
};

[[noreturn]] inline void refuse_query(cl_uint name) {
    fail(CL_INVALID_VALUE, "OpenCL 1.2 has no query {:#x} of this object", name);
}

}  // namespace yoke::detail::platform
