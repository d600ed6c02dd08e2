#include "faults/layer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <type_traits>

#include <CL/cl_layer.h>

namespace yoke::test {
namespace {

using When = Faults::When;

constexpr cl_int error = CL_OUT_OF_RESOURCES;

const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch hooks{};

std::mutex mutex;  // Guards what follows.
cl_context dead = nullptr;
std::set<cl_event> failed_events;
/// Queues with a failed command that had no event: the next event or wait there reports it.
std::set<cl_command_queue> tainted;

template <class Handle, class Query>
cl_context ask(Query query, Handle handle, cl_uint what) {
    cl_context context = nullptr;
    query(handle, what, sizeof(cl_context), static_cast<void*>(&context), nullptr);
    return context;
}

template <class Handle>
cl_context context_of(Handle handle) {
    if constexpr (std::is_same_v<Handle, cl_context>) {
        return handle;
    } else if constexpr (std::is_same_v<Handle, cl_command_queue>) {
        return ask(driver->clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT);
    } else if constexpr (std::is_same_v<Handle, cl_program>) {
        return ask(driver->clGetProgramInfo, handle, CL_PROGRAM_CONTEXT);
    } else if constexpr (std::is_same_v<Handle, cl_kernel>) {
        return ask(driver->clGetKernelInfo, handle, CL_KERNEL_CONTEXT);
    } else {
        return nullptr;
    }
}

bool must_fail(When when, const char* name, cl_context context) {
    Faults& plan = faults();
    if (plan.when != when) return false;
    const std::lock_guard lock(mutex);
    if (plan.victim == nullptr) dead = nullptr;
    if (++plan.calls != plan.first) return context != nullptr && context == dead;
    plan.victim = name;
    if (plan.is_fatal) dead = context;
    return true;
}

/// A GPU's driver takes a third of a second to make a context, and a sweep wants thousands, so
/// those that have been released are given out again.
cl_context reuse_context(const cl_context_properties* properties, cl_uint count,
                         const cl_device_id* devices,
                         void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                         cl_int* code) {
    static auto* const kept = new std::multimap<cl_device_id, cl_context>;
    const std::lock_guard lock(mutex);
    const auto [first, last] = kept->equal_range(devices[0]);
    auto idle = std::find_if(first, last, [](const auto& entry) {
        cl_uint users = 0;
        driver->clGetContextInfo(entry.second, CL_CONTEXT_REFERENCE_COUNT, sizeof(users), &users,
                                 nullptr);
        return users == 1;
    });
    if (idle == last) {
        cl_context made = driver->clCreateContext(properties, count, devices, notify, data, code);
        if (made == nullptr) return nullptr;
        idle = kept->emplace(devices[0], made);
    }
    if (code != nullptr) *code = CL_SUCCESS;
    driver->clRetainContext(idle->second);
    if (idle->second == dead) dead = nullptr;
    return idle->second;
}

template <class T, class... Arguments>
T find(Arguments... arguments) {
    T found = nullptr;
    const auto look = [&]<class Each>(Each each) {
        if constexpr (std::is_same_v<Each, T>) found = each;
    };
    (look(arguments), ...);
    return found;
}

template <auto Member, class Function = std::remove_cvref_t<decltype(hooks.*Member)>>
struct Hook;

template <auto Member, class Result, class First, class... Rest>
struct Hook<Member, Result (*)(First, Rest...)> {
    static inline const char* name = nullptr;

    static Result plain(First first, Rest... rest) {
        if (must_fail(When::enqueue, name, context_of(first))) {
            if constexpr (std::is_same_v<Result, cl_int>) {
                return error;
            } else {
                if (auto* const code = find<cl_int*>(rest...)) *code = error;
                return nullptr;
            }
        }
        Result result{};
        if constexpr (std::is_same_v<Result, cl_context>) {
            result = reuse_context(first, rest...);
        } else {
            result = (driver->*Member)(first, rest...);
        }
        if constexpr (std::is_pointer_v<Result> && !std::is_same_v<Result, void*>)
            faults().references += result != nullptr ? 1 : 0;
        return result;
    }

    static Result command(First queue, Rest... rest) {
        auto* const event = find<cl_event*>(rest...);
        const bool fails = must_fail(When::completion, name, context_of(queue));
        cl_int code = fails ? spoil(queue, rest...) : plain(queue, rest...);
        if (code != CL_SUCCESS) return code;
        const std::lock_guard lock(mutex);
        if (fails) tainted.insert(queue);
        if (event != nullptr) {
            ++faults().references;
            failed_events.erase(*event);
            if (tainted.erase(queue) > 0) failed_events.insert(*event);
        } else if (is_blocking(rest...) && tainted.erase(queue) > 0) {
            code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
        return code;
    }

    template <int Change>
    static Result count(First handle) {
        faults().references += Change;
        return (driver->*Member)(handle);
    }

private:
    template <auto Other>
    static constexpr bool is = std::is_same_v<Hook, Hook<Other>>;

    static bool is_blocking(Rest... rest) {
        if constexpr (is<&cl_icd_dispatch::clEnqueueReadBuffer>)
            return std::get<1>(std::tuple(rest...)) != CL_FALSE;
        return false;
    }

    /// A kernel does half of its work, a write leaves rubbish, and the rest do nothing.
    static cl_int spoil(First queue, Rest... rest) {
        const std::tuple all(rest...);
        const auto waits = std::get<sizeof...(Rest) - 3>(all);
        const auto* const after = find<const cl_event*>(rest...);
        auto* const event = find<cl_event*>(rest...);
        if constexpr (is<&cl_icd_dispatch::clEnqueueNDRangeKernel>) {
            const auto [kernel, dimensions, offset, global, local, n, list, e] = all;
            std::array<std::size_t, 3> half{};
            std::copy_n(global, dimensions, half.begin());
            const cl_uint last = dimensions - 1;
            half[last] = std::max<std::size_t>(1, half[last] / local[last] / 2) * local[last];
            return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, half.data(),
                                                  local, waits, after, event);
        } else if constexpr (is<&cl_icd_dispatch::clEnqueueWriteBuffer>) {
            constexpr char rubbish = 0x5A;
            return driver->clEnqueueFillBuffer(queue, std::get<0>(all), &rubbish, 1,
                                               std::get<2>(all), std::get<3>(all), waits, after,
                                               event);
        } else {
            return driver->clEnqueueMarkerWithWaitList(queue, waits, after, event);
        }
    }
};

cl_int make_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
    if (must_fail(When::enqueue, "clCreateKernelsInProgram", context_of(program))) return error;
    const cl_int code = driver->clCreateKernelsInProgram(program, room, kernels, count);
    if (code == CL_SUCCESS && kernels != nullptr) faults().references += room;
    return code;
}

cl_int finish(cl_command_queue queue) {
    const cl_int code = driver->clFinish(queue);
    const std::lock_guard lock(mutex);
    return tainted.erase(queue) > 0 ? error : code;
}

cl_int release_queue(cl_command_queue queue) {
    --faults().references;
    const std::lock_guard lock(mutex);
    tainted.erase(queue);
    return driver->clReleaseCommandQueue(queue);
}

cl_int event_info(cl_event event, cl_event_info what, std::size_t size, void* value,
                  std::size_t* used) {
    const cl_int code = driver->clGetEventInfo(event, what, size, value, used);
    if (code != CL_SUCCESS || what != CL_EVENT_COMMAND_EXECUTION_STATUS) return code;
    auto& status = *static_cast<cl_int*>(value);
    const std::lock_guard lock(mutex);
    if (status == CL_COMPLETE && failed_events.contains(event)) status = error;
    return code;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HOOK(call, how) \
    (Hook<& cl_icd_dispatch::call>::name = #call, hooks.call = Hook<&cl_icd_dispatch::call>::how)
#define COUNT(kind) (HOOK(clRetain##kind, count<1>), HOOK(clRelease##kind, count<-1>))
// NOLINTEND(bugprone-macro-parentheses)

void install_hooks() {
    HOOK(clCreateContext, plain);
    HOOK(clCreateCommandQueue, plain);
    HOOK(clCreateBuffer, plain);
    HOOK(clCreateProgramWithSource, plain);
    HOOK(clCreateProgramWithBinary, plain);
    HOOK(clBuildProgram, plain);
    HOOK(clGetKernelWorkGroupInfo, plain);
    HOOK(clSetKernelArg, plain);
    HOOK(clEnqueueNDRangeKernel, command);
    HOOK(clEnqueueWriteBuffer, command);
    HOOK(clEnqueueWriteBufferRect, command);
    HOOK(clEnqueueReadBuffer, command);
    HOOK(clEnqueueReadBufferRect, command);
    HOOK(clEnqueueCopyBuffer, command);
    HOOK(clEnqueueFillBuffer, command);
    HOOK(clEnqueueMarkerWithWaitList, command);
    COUNT(Context);
    COUNT(CommandQueue);
    COUNT(MemObject);
    COUNT(Program);
    COUNT(Kernel);
    COUNT(Event);
    hooks.clCreateKernelsInProgram = make_kernels;
    hooks.clReleaseCommandQueue = release_queue;
    hooks.clFinish = finish;
    hooks.clGetEventInfo = event_info;
}

}  // namespace

Faults& faults() {
    static Faults only;
    return only;
}

}  // namespace yoke::test

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info what, std::size_t size, void* value, std::size_t* used) {
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (what != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof(version)))
        return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, &version, sizeof(version));
    if (used != nullptr) *used = sizeof(version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
    yoke::test::driver = target;
    yoke::test::install_hooks();
    *own_entries = std::min<cl_uint>(entries, sizeof(cl_icd_dispatch) / sizeof(void*));
    *own = &yoke::test::hooks;
    yoke::test::faults().is_loaded = true;
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
