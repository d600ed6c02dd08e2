#include "platform/context.hpp"
#include "platform/entry.hpp"

namespace yoke::detail::platform {

cl_int report_failed_call(std::string_view call, const void* subject) noexcept {
    try {
        const ApiError error = as_api_error(std::current_exception());
        // One with no cause is an ordinary answer, as to a program that tries each type of device.
        if (*error.what() == '\0') return error.code();
        const std::string text =
            fmt::format("{}: {}: {}", call, opencl::error_name(error.code()), error.what());
        print_error(text);
        const Object* const object = Object::find(subject);
        if (object != nullptr && object->kind() == Kind::context)
            static_cast<const Context&>(*object).notify(text);
        if (object != nullptr && object->context()) object->context()->notify(text);
        return error.code();
    } catch (...) {
        return CL_OUT_OF_HOST_MEMORY;
    }
}

}  // namespace yoke::detail::platform
