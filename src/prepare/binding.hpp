#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <yoke/argument.hpp>

#include "device/command.hpp"
#include "prepare/kernel_state.hpp"
#include "prepare/port.hpp"

namespace yoke::detail {

struct Core;

/// An Array, or the caller's memory, given to a pointer.
struct ArrayArgument {
    template <class Memory>
    ArrayArgument(const Memory& given, const Declaration& said)
        : memory(given), declaration(said) {}

    std::variant<AnyArray, HostMemory> memory;
    Declaration declaration;
};

/// What each item of a pipeline has its own of.
struct PortArgument {
    std::shared_ptr<const Port> port;
    Declaration declaration;
};

/// An argument that has been checked against its parameter, and converted; or none yet.
using Binding = std::variant<std::monostate, KernelArgument, ArrayArgument, PortArgument>;

/// Throws ArgumentError.
void bind_argument(const Core& core, const KernelState& kernel, std::size_t parameter,
                   const Argument& argument, Binding& binding);

/// Gives each argument to its parameter: by name, or else to the next that has no binding.
/// Throws ArgumentError.
void bind_arguments(const Core& core, const KernelState& kernel,
                    std::span<const Argument> arguments, std::vector<Binding>& bindings);

/// Throws ArgumentError if a parameter has no binding, or only a port.
void require_complete(const KernelState& kernel, const std::vector<Binding>& bindings);

/// Throws an ArgumentError that names the kernel and the parameter.
[[noreturn]] void refuse(const KernelState& kernel, std::size_t parameter, std::string_view why);

}  // namespace yoke::detail
