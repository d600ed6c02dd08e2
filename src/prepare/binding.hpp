#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include <yoke/argument.hpp>

#include "device/command.hpp"
#include "prepare/kernel_state.hpp"
#include "prepare/port.hpp"

namespace yoke::detail {

class HostPool;

/// An Array, or the caller's memory, given to a pointer. A part is given as a slice of its whole
/// array.
struct ArrayArgument {
    template <class Memory>
    ArrayArgument(const Memory& given, const Declaration& said)
        : memory(given), declaration(said) {}

    std::variant<AnyArray, HostMemory> memory;
    Declaration declaration;
    std::optional<Interval> slice;  ///< The bytes of an Array that it points to, if not all.
};

/// What each item of a pipeline, or each round of a sequence, has its own of.
struct PortArgument {
    std::shared_ptr<const Port> port;
    Declaration declaration;
};

/// An argument that has been checked against its parameter, and converted; or none yet.
using Binding = std::variant<std::monostate, KernelArgument, ArrayArgument, PortArgument>;

// These throw ArgumentError. `pool` is that of the kernel's runtime, which arrays must be from.

void bind_argument(const HostPool& pool, const KernelState& kernel, std::size_t parameter,
                   const Argument& argument, Binding& binding);

/// Gives a pointer some bytes of a whole array, whatever the type of either.
void bind_slice(const HostPool& pool, const KernelState& kernel, std::size_t parameter,
                const AnyArray& array, Interval bytes, Binding& binding);

/// Gives each argument to its parameter: by name, or else to the next that has no binding.
void bind_arguments(const HostPool& pool, const KernelState& kernel,
                    std::span<const Argument> arguments, std::vector<Binding>& bindings);

/// For a port in a launch that has nothing to give it.
[[noreturn]] void refuse_port(const KernelState& kernel, std::size_t parameter, const Port& port);

/// Throws if a parameter has no binding, or only a port.
void require_complete(const KernelState& kernel, const std::vector<Binding>& bindings);

}  // namespace yoke::detail
