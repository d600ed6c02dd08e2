#pragma once

// These tests are a plain OpenCL program, which `yoke exec` runs.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <array>
#include <deque>
#include <functional>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#define ASSERT_CL(call) ASSERT_EQ(call, CL_SUCCESS)
#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

namespace yoke::test {

using Ints = std::vector<int>;

inline Ints count_from(int first, std::size_t count) {
    Ints values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// The answer of a clGet*Info function.
template <class T, class Query, class... Arguments>
T ask(Query query, Arguments... arguments) {
    std::size_t size = 0;
    EXPECT_CL(query(arguments..., 0, nullptr, &size));
    if constexpr (std::is_same_v<T, std::string>) {
        std::string text(size, '?');
        EXPECT_CL(query(arguments..., size, text.data(), nullptr));
        return text.substr(0, size - 1);
    } else {
        std::array<T, 1> value{};
        EXPECT_EQ(size, sizeof(value));
        EXPECT_CL(query(arguments..., sizeof(value), static_cast<void*>(value.data()), nullptr));
        return value[0];
    }
}

/// What a function that makes an object gives for its code.
template <class Make, class... Arguments>
cl_int code_of(Make make, Arguments... arguments) {
    cl_int code = 1;
    EXPECT_EQ(make(arguments..., &code) == nullptr, code != CL_SUCCESS);
    return code;
}

inline cl_int status_of(cl_event event) {
    return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// All tests share a context and a program of kernels.cl. Each has a queue, and its objects are
/// released after it.
class Client : public testing::Test {
protected:
    Client();
    ~Client() override;

    cl_command_queue make_queue(cl_command_queue_properties properties = 0);
    cl_mem make_buffer(std::size_t bytes, cl_mem_flags flags = 0, const void* host = nullptr);
    cl_mem make_buffer(const Ints& values) {
        return make_buffer(4 * values.size(), CL_MEM_COPY_HOST_PTR, values.data());
    }
    cl_mem make_part(cl_mem buffer, std::size_t origin, std::size_t size);
    cl_program make_program(std::string_view source);
    cl_event make_user_event();
    /// A place for a command's event.
    cl_event* new_event() { return &events_.emplace_back(); }

    template <class... Arguments>
    cl_kernel make_kernel(cl_program from, const char* name, const Arguments&... arguments) {
        cl_kernel kernel = keep(clCreateKernel(from, name, nullptr), clReleaseKernel);
        [[maybe_unused]] cl_uint index = 0;
        [[maybe_unused]] const auto set = [&]<class T>(const T& value) {
            EXPECT_CL(clSetKernelArg(kernel, index++, sizeof(std::array<T, 1>),
                                     static_cast<const void*>(&value)));
        };
        (set(arguments), ...);
        return kernel;
    }

    /// On `queue`, unless another is given.
    cl_int launch(cl_kernel kernel, std::size_t items, const std::vector<cl_event>& waits = {},
                  cl_event* event = nullptr, cl_command_queue on = nullptr) const {
        return clEnqueueNDRangeKernel(on != nullptr ? on : queue, kernel, 1, nullptr, &items,
                                      nullptr, static_cast<cl_uint>(waits.size()),
                                      waits.empty() ? nullptr : waits.data(), event);
    }

    Ints read(cl_mem buffer, cl_command_queue on = nullptr) const;

    template <class Handle>
    Handle keep(Handle handle, cl_int (*release)(Handle)) {
        EXPECT_NE(handle, nullptr);
        releases_.push_back([=] { return release(handle); });
        return handle;
    }

    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_program program = nullptr;
    cl_command_queue queue = nullptr;

private:
    std::vector<std::function<cl_int()>> releases_;
    std::deque<cl_event> events_;
};

}  // namespace yoke::test
