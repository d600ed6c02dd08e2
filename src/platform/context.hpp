#pragma once

#include <string>
#include <utility>
#include <vector>

#include "platform/object.hpp"

namespace yoke::detail::platform {

class Context final : public ObjectOf<Context, cl_context, Kind::context> {
public:
    using Callback = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

    Context(std::vector<cl_context_properties> properties, Callback callback, void* user_data)
        : properties_(std::move(properties)), callback_(callback), user_data_(user_data) {}

    /// As they were given, with their zero.
    [[nodiscard]] const std::vector<cl_context_properties>& properties() const {
        return properties_;
    }

    /// Tells the client's callback of an error. No lock may be held.
    void notify(const std::string& text) const {
        if (callback_ != nullptr) callback_(text.c_str(), nullptr, 0, user_data_);
    }

private:
    void on_last_release() override;

    std::vector<cl_context_properties> properties_;
    Callback callback_;
    void* user_data_;
};

/// Throws ApiError if there is data for a callback, but no callback.
template <class Callback>
void require_callback_for(const void* user_data, Callback callback) {
    require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE,
            "there is user data, but no callback");
}

}  // namespace yoke::detail::platform
