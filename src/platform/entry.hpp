#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "platform/error.hpp"
#include "runtime/api_scope.hpp"

namespace yoke::detail::platform {

/// For a handler: tells the user of the current exception, and gives its code. `subject` is the
/// call's first argument, whose context is told too.
[[nodiscard]] cl_int report_failed_call(std::string_view call, const void* subject) noexcept;

template <std::size_t Size>
struct CallName {
    constexpr CallName(const char (&name)[Size]) { std::copy_n(name, Size, text.begin()); }
    [[nodiscard]] constexpr std::string_view view() const { return {text.data(), Size - 1}; }

    std::array<char, Size> text{};
};

template <class Function, class... Arguments>
cl_int guarded_call(std::string_view name, Function function,
                    const Arguments&... arguments) noexcept {
    // A forked child may let go of what it has inherited, though it can use none of that.
    if (is_forked_child() && name.starts_with("clRelease")) return CL_SUCCESS;
    try {
        const ApiScope scope;
        function();
        return CL_SUCCESS;
    } catch (...) {
        const auto subject = []<class First>(const First& first, const auto&...) -> const void* {
            if constexpr (std::is_pointer_v<First>) return first;
            return nullptr;
        };
        return report_failed_call(name, subject(arguments..., nullptr));
    }
}

/// Makes an OpenCL function of one that throws. One that returns nothing gives the code, and one
/// that returns a pointer takes a last parameter for it.
template <CallName Name, auto Function>
struct Entry;

template <CallName Name, class... Parameters, void (*Function)(Parameters...)>
struct Entry<Name, Function> {
    static cl_int CL_API_CALL call(Parameters... arguments) {
        return guarded_call(
            Name.view(), [&] { Function(arguments...); }, arguments...);
    }
};

template <CallName Name, class Made, class... Parameters, Made* (*Function)(Parameters...)>
struct Entry<Name, Function> {
    static Made* CL_API_CALL call(Parameters... arguments, cl_int* code) {
        Made* made = nullptr;
        const cl_int outcome = guarded_call(
            Name.view(), [&] { made = Function(arguments...); }, arguments...);
        if (code != nullptr) *code = outcome;
        return made;
    }
};

#define YOKE_ENTRY(table, name, function) (table).name = Entry<#name, function>::call

// Each part of the API puts its functions in the table.
void add_device_entries(cl_icd_dispatch& table);
void add_context_entries(cl_icd_dispatch& table);
void add_queue_entries(cl_icd_dispatch& table);
void add_event_entries(cl_icd_dispatch& table);
void add_memory_entries(cl_icd_dispatch& table);
void add_image_entries(cl_icd_dispatch& table);
void add_sampler_entries(cl_icd_dispatch& table);
void add_buffer_command_entries(cl_icd_dispatch& table);
void add_image_command_entries(cl_icd_dispatch& table);
void add_map_entries(cl_icd_dispatch& table);
void add_program_entries(cl_icd_dispatch& table);
void add_kernel_entries(cl_icd_dispatch& table);
void add_launch_entries(cl_icd_dispatch& table);

}  // namespace yoke::detail::platform
