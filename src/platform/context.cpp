#include "platform/context.hpp"

#include <set>

#include "platform/answer.hpp"
#include "platform/device.hpp"
#include "platform/entry.hpp"
#include "platform/process.hpp"

namespace yoke::detail::platform {
namespace {

std::vector<cl_context_properties> checked_properties(const cl_context_properties* given) {
    if (given == nullptr) return {};
    std::set<cl_context_properties> names;
    const cl_context_properties* next = given;
    for (; *next != 0; next += 2) {
        require(names.insert(*next).second, CL_INVALID_PROPERTY, "property {:#x} is given twice",
                *next);
        if (*next == CL_CONTEXT_PLATFORM) {
            require(next[1] == reinterpret_cast<cl_context_properties>(the_platform()),
                    CL_INVALID_PLATFORM, "the platform is not yoke's");
        } else {
            require(*next == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY,
                    "there is no property {:#x}; yoke shares nothing with graphics", *next);
        }
    }
    return {given, next + 1};
}

cl_context make_context(std::vector<cl_context_properties> properties, Context::Callback callback,
                        void* user_data) {
    require_callback_for(user_data, callback);
    (void)Process::get();
    return std::make_shared<Context>(std::move(properties), callback, user_data)->publish();
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, Context::Callback callback,
                          void* user_data) {
    std::vector<cl_context_properties> checked = checked_properties(properties);
    require(count > 0, CL_INVALID_VALUE, "a context needs a device");
    require_devices(count, devices);
    return make_context(std::move(checked), callback, user_data);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    Context::Callback callback, void* user_data) {
    std::vector<cl_context_properties> checked = checked_properties(properties);
    require_callback_for(user_data, callback);
    require(has_type(type), CL_DEVICE_NOT_FOUND, "");
    return make_context(std::move(checked), callback, user_data);
}

void get_context_info(cl_context handle, cl_context_info name, std::size_t room, void* value,
                      std::size_t* size) {
    const Context& context = Context::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_CONTEXT_REFERENCE_COUNT:
            return answer.as<cl_uint>(context.count());
        case CL_CONTEXT_NUM_DEVICES:
            return answer.as<cl_uint>(1);
        case CL_CONTEXT_DEVICES:
            return answer.as<cl_device_id>(the_device());
        case CL_CONTEXT_PROPERTIES:
            return answer.list(context.properties());
        default:
            refuse_query(name);
    }
}

}  // namespace

/// A process may end without calling its handlers for exit.
void Context::on_last_release() {
    Process::get().save_records();
}

void add_context_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateContext, create_context);
    YOKE_ENTRY(table, clCreateContextFromType, create_context_from_type);
    YOKE_ENTRY(table, clRetainContext, Context::retain_handle);
    YOKE_ENTRY(table, clReleaseContext, Context::release_handle);
    YOKE_ENTRY(table, clGetContextInfo, get_context_info);
}

}  // namespace yoke::detail::platform
