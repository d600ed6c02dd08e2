#include "prepare/binding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/array_handle.hpp"
#include "support/internals.hpp"
#include "support/scalar.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

std::string declaration_of(const KernelState& kernel) {
    std::vector<std::string> parameters;
    parameters.reserve(kernel.parameters.size());
    for (const Parameter& parameter : kernel.parameters) parameters.push_back(describe(parameter));
    return fmt::format("{}({})", kernel.name, join(parameters));
}

template <class To, class From>
bool fits(From number) {
    if constexpr (std::is_floating_point_v<To>) {
        return !std::isfinite(number) || std::isfinite(static_cast<To>(number));
    } else if constexpr (std::is_floating_point_v<From>) {
        // The lowest value, and one past the highest, are exact as doubles.
        return number >= static_cast<double>(std::numeric_limits<To>::min()) &&
               number < std::ldexp(1.0, std::numeric_limits<To>::digits);
    } else {
        return std::in_range<To>(number);
    }
}

/// Whether a pointer to `wanted` can take elements of `given`.
bool is_compatible(ElementType given, const Parameter& parameter) {
    const ElementType wanted = parameter.type;
    if (wanted == ElementType{.size = 1}) return true;  // It is void, or has no known size.
    if (given.scalar == Scalar::opaque || wanted.scalar == Scalar::opaque) {
        return given.size == wanted.size;
    }
    // C++ has no half, and programs hold its bits in 16-bit integers.
    const bool same_scalar = given.scalar == wanted.scalar ||
                             (given.scalar == Scalar::u16 && wanted.scalar == Scalar::f16);
    return same_scalar && (given.width == wanted.width || (given.width == 1 && wanted.width != 3));
}

/// Whether values of a type suit a by-value parameter, if they are in its range.
bool may_convert(ElementType given, ElementType wanted) {
    const auto is_plain = [](ElementType type) {
        return type.width == 1 && is_number(type.scalar);
    };
    const auto is_real = [](ElementType type) {
        return type.scalar == Scalar::f32 || type.scalar == Scalar::f64;
    };
    if (given.width > 1 && wanted.scalar != Scalar::opaque) return given == wanted;
    if (!is_plain(given)) return given.size == wanted.size && !is_plain(wanted);
    return is_plain(wanted) && (is_real(wanted) || !is_real(given));
}

/// Turns one argument into a binding, by the kind of value that it holds.
class Binder {
public:
    Binder(const HostPool& pool, const KernelState& kernel, std::size_t index,
           const Declaration& declaration, Binding& binding)
        : pool_(&pool),
          kernel_(&kernel),
          index_(index),
          parameter_(&kernel.parameters[index]),
          declaration_(&declaration),
          binding_(&binding) {}

    template <Numeric From>
    void operator()(From number) const {
        require(takes_value(), "a number");
        if (parameter_->type.width != 1 || !is_number(parameter_->type.scalar)) {
            refuse(fmt::format("it takes a {} of {} bytes, but was given a number",
                               parameter_->type_name, parameter_->type.size));
        }
        visit_number(parameter_->type.scalar, [&]<class To>(To) {
            if (!fits<To>(number)) {
                refuse(fmt::format("{} is out of range for {}, which holds {} to {}", number,
                                   describe_type(*parameter_), +std::numeric_limits<To>::lowest(),
                                   +std::numeric_limits<To>::max()));
            }
            if (std::is_integral_v<To> && static_cast<From>(static_cast<To>(number)) != number) {
                refuse(fmt::format("{} would lose its fraction as {}; round it first", number,
                                   describe_type(*parameter_)));
            }
            binding_->emplace<KernelArgument>(bytes_of(static_cast<To>(number)));
        });
    }

    void operator()(const Composite& value) const {
        require(takes_value(), "a struct");
        if (value.bytes.size() != parameter_->type.size) {
            refuse(fmt::format("the value has {} bytes, but {} has {} on the device",
                               value.bytes.size(), parameter_->type_name, parameter_->type.size));
        }
        require_compatible(value.type);
        binding_->emplace<KernelArgument>(value.bytes);
    }

    void operator()(Sampler sampler) const {
        require(parameter_->is_sampler, "a Sampler");
        if (sampler.addressing > Addressing::mirrored_repeat || sampler.filter > Filter::linear)
            refuse("the Sampler's addressing or filter is no value of its enumeration");
        if (sampler.addressing >= Addressing::repeat && !sampler.normalised)
            refuse("a sampler that repeats needs normalised coordinates");
        binding_->emplace<KernelArgument>(bytes_of(sampler_bits(sampler)));
    }

    void operator()(const LocalMemory& memory) const {
        require(parameter_->space == AddressSpace::local, "local memory");
        require_compatible(memory.type);
        // Drivers refuse a size of zero.
        binding_->emplace<KernelArgument>(
            LocalBytes{std::max<std::uint64_t>(array_bytes(memory.type, memory.count), 1)});
    }

    void operator()(const AnyArray& array) const {
        const ArrayHandle& handle = handle_of(array);
        require_contents(handle.type(), handle.image());
        if (!handle.whole()) {
            binding_->emplace<ArrayArgument>(array, *declaration_);
            return;
        }
        binding_->emplace<ArrayArgument>(Internals::array(handle.whole()), *declaration_).slice =
            handle.slice();
    }

    [[nodiscard]] const ArrayHandle& handle_of(const AnyArray& array) const {
        require(takes_array(*parameter_), "an array");
        const auto& handle = Internals::handle(array);
        if (!handle) refuse("the Array is a handle to nothing; Runtime makes arrays");
        if (!handle->is_from(*pool_)) refuse("the array belongs to another runtime");
        return *handle;
    }

    void operator()(const HostMemory& memory) const {
        if (memory.is_value && parameter_->space == AddressSpace::value &&
            declaration_->kind == Declaration::Kind::none) {
            require_compatible(memory.type, true);
            const auto* start = static_cast<const std::byte*>(memory.data);
            const std::size_t size = memory.count * memory.type.size;
            return (*this)(Composite{{.size = size}, Bytes(start, start + size)});
        }
        require(takes_array(*parameter_), "an array");
        require_contents(memory.type, std::nullopt);
        binding_->emplace<ArrayArgument>(memory, *declaration_);
    }

    void operator()(const std::shared_ptr<const Port>& port) const {
        const ElementType wanted = parameter_->type;
        if (port->kind == Port::Kind::round) {
            require(parameter_->space == AddressSpace::value, describe(*port));
            if (wanted.width != 1 || !is_number(wanted.scalar)) {
                refuse(fmt::format("it takes a {}, but {} is a number", describe_type(*parameter_),
                                   describe(*port)));
            }
        } else if (port->kind != Port::Kind::value) {
            require(takes_array(*parameter_), describe(*port));
            require_contents(port->type, port->image);
        } else {
            require(parameter_->space == AddressSpace::value, describe(*port));
            if (!may_convert(port->type, wanted)) {
                refuse(fmt::format("it takes a {} of {} bytes, but {} is a {} of {} bytes",
                                   describe_type(*parameter_), wanted.size, describe(*port),
                                   port->type.name(), port->type.size));
            }
        }
        binding_->emplace<PortArgument>(PortArgument{port, *declaration_});
    }

private:
    [[noreturn]] void refuse(std::string_view why) const { detail::refuse(*kernel_, index_, why); }

    void require(bool fits, std::string_view given) const {
        if (fits) return;
        std::string_view wanted = "an Array, a vector or a span";
        if (parameter_->space == AddressSpace::value) wanted = "a value";
        if (parameter_->image) wanted = "an Image";
        if (parameter_->is_sampler) wanted = "a Sampler";
        if (parameter_->space == AddressSpace::local) wanted = "local memory, as local<T>(count)";
        refuse(fmt::format("it takes {}, but was given {}", wanted, given));
    }

    [[nodiscard]] bool takes_value() const {
        return parameter_->space == AddressSpace::value && !parameter_->is_sampler;
    }

    /// For an array, or an image.
    void require_contents(ElementType type, const std::optional<ImageShape>& image) const {
        if (!parameter_->image) {
            require(!image || image->kind == ImageKind::image1d_buffer,
                    "an image; copy its pixels to an array");
            return require_compatible(type);
        }
        require(image.has_value(), "an array");
        if (image->kind != parameter_->image->kind)
            refuse(fmt::format("it was given an {}", describe(*image)));
        if (declaration_->kind != Declaration::Kind::none)
            refuse("an image takes no declared footprint; leave it out");
        const std::optional<Scalar> scalar = kernel_->accesses[index_].channel_scalar;
        if (!scalar || (*scalar != Scalar::f32) == image->format.is_integer()) return;
        refuse(fmt::format(
            "the kernel takes its channels for {}, but the format is {}; use {}",
            *scalar == Scalar::f32 ? "floats" : "integers", image->format.name(),
            *scalar == Scalar::f32 ? "a unorm, snorm or float type" : "an int or uint type"));
    }

    /// A value may also be made of several scalars, as a struct or a float3 is.
    void require_compatible(ElementType given, bool as_value = false) const {
        const ElementType wanted = parameter_->type;
        if (is_compatible(given, *parameter_) ||
            (as_value && (wanted.scalar == Scalar::opaque || given.scalar == Scalar::opaque ||
                          wanted.scalar == given.scalar))) {
            return;
        }
        refuse(fmt::format("its elements are {} of {} bytes, but those given are {} of {} bytes",
                           describe_type(*parameter_), wanted.size, given.name(), given.size));
    }

    const HostPool* pool_;
    const KernelState* kernel_;
    std::size_t index_;
    const Parameter* parameter_;
    const Declaration* declaration_;
    Binding* binding_;
};

std::size_t index_of(const KernelState& kernel, const std::string& name) {
    const auto found = std::ranges::find(kernel.parameters, name, &Parameter::name);
    if (found == kernel.parameters.end()) {
        throw ArgumentError(
            fmt::format("kernel {} has no parameter '{}'", declaration_of(kernel), name));
    }
    return static_cast<std::size_t>(found - kernel.parameters.begin());
}

bool is_unbound(const Binding& binding) {
    return std::holds_alternative<std::monostate>(binding);
}

}  // namespace

void bind_argument(const HostPool& pool, const KernelState& kernel, std::size_t parameter,
                   const Argument& argument, Binding& binding) {
    std::visit(Binder(pool, kernel, parameter, Internals::declaration(argument), binding),
               Internals::value(argument));
}

void bind_slice(const HostPool& pool, const KernelState& kernel, std::size_t parameter,
                const AnyArray& array, Interval bytes, Binding& binding) {
    const Declaration none;
    (void)Binder(pool, kernel, parameter, none, binding).handle_of(array);
    binding.emplace<ArrayArgument>(array, none).slice = bytes;
}

void bind_arguments(const HostPool& pool, const KernelState& kernel,
                    std::span<const Argument> arguments, std::vector<Binding>& bindings) {
    const auto bind = [&](std::size_t index, const Argument& argument) {
        bind_argument(pool, kernel, index, argument, bindings[index]);
    };
    const auto is_positional = [](const Argument& a) { return Internals::name(a).empty(); };

    for (const Argument& argument : arguments) {
        if (is_positional(argument)) continue;
        const std::size_t index = index_of(kernel, Internals::name(argument));
        const auto is_namesake = [&](const Argument& other) {
            return Internals::name(other) == Internals::name(argument);
        };
        if (std::ranges::count_if(arguments, is_namesake) > 1)
            refuse(kernel, index, "it is given twice");
        bind(index, argument);
    }
    const auto given = std::ranges::count_if(arguments, is_positional);
    const auto open = std::ranges::count_if(bindings, is_unbound);
    if (given > open) {
        throw ArgumentError(fmt::format(
            "kernel {} takes {} arguments, but was given {}", declaration_of(kernel),
            bindings.size(), static_cast<std::ptrdiff_t>(bindings.size()) - open + given));
    }
    std::size_t next = 0;
    for (const Argument& argument : arguments) {
        if (!is_positional(argument)) continue;
        while (!is_unbound(bindings[next])) ++next;
        bind(next, argument);
    }
}

void refuse_port(const KernelState& kernel, std::size_t parameter, const Port& port) {
    refuse(kernel, parameter,
           describe(port) + (port.kind == Port::Kind::round
                                 ? " has a value only in the launches of a Sequence"
                                 : " has contents only in the launches of an item of a pipeline"));
}

void require_complete(const KernelState& kernel, const std::vector<Binding>& bindings) {
    std::vector<std::string> missing;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        if (const auto* argument = std::get_if<PortArgument>(&bindings[i])) {
            refuse_port(kernel, i, *argument->port);
        }
        if (is_unbound(bindings[i]))
            missing.push_back(fmt::format("'{}'", kernel.parameters[i].name));
    }
    if (missing.empty()) return;
    throw ArgumentError(fmt::format("kernel {} takes {} arguments, but was given {}: none for {}",
                                    declaration_of(kernel), bindings.size(),
                                    bindings.size() - missing.size(), join(missing)));
}

}  // namespace yoke::detail
