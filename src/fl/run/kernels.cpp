#include "fl/run/kernels.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/core.h>

#include <yoke/vector.hpp>

#include "support/scalar.hpp"

namespace yoke::fl::detail {
namespace {

/// The parameters that every kernel starts with.
constexpr std::size_t supplied = 5;

bool is_pointer(const Parameter& parameter) {
    return parameter.space == AddressSpace::global || parameter.space == AddressSpace::constant;
}

bool follows_convention(const std::vector<Parameter>& parameters) {
    const auto is_value = [&](std::size_t i, std::size_t width) {
        return parameters[i].space == AddressSpace::value && parameters[i].type.width == width;
    };
    return parameters.size() >= supplied && is_pointer(parameters[0]) && is_value(1, 3) &&
           is_value(2, 1) && is_value(3, 1) && is_pointer(parameters[4]);
}

/// A launch checks types, and a script's buffers are all bytes.
void require_byte_pointer(const Kernel& kernel, const Parameter& parameter) {
    const ElementType type = parameter.type;
    if ((type.scalar == Scalar::u8 && type.width != 3) ||
        (type.scalar == Scalar::opaque && type.size == 1))
        return;
    throw ArgumentError(fmt::format(
        "parameter '{}' of kernel '{}' points to {}, but a script's buffers are bytes; declare it "
        "as a pointer to uchar, and cast that in the kernel",
        parameter.name, kernel.name(), parameter.type_name));
}

Slot slot_for(const Kernel& kernel, const Parameter& parameter) {
    if (is_pointer(parameter))
        return {parameter.name.starts_with("array") ? Slot::Kind::array : Slot::Kind::buffer};
    if (parameter.space == AddressSpace::local || parameter.type.width > 1 ||
        !yoke::detail::is_number(parameter.type.scalar)) {
        throw ArgumentError(
            fmt::format("a script cannot fill parameter '{}' of kernel '{}', which is no number "
                        "and no global pointer",
                        parameter.name, kernel.name()));
    }
    return yoke::detail::visit_number(parameter.type.scalar, []<class T>(T) {
        if constexpr (std::is_floating_point_v<T>) {
            return Slot{};
        } else {
            constexpr std::uint64_t max = std::min<std::uint64_t>(
                std::numeric_limits<T>::max(), std::numeric_limits<std::int64_t>::max());
            return Slot{Slot::Kind::integer, std::numeric_limits<T>::min(),
                        static_cast<std::int64_t>(max)};
        }
    });
}

}  // namespace

CustomKernel::CustomKernel(Kernel kernel) : kernel_(std::move(kernel)) {
    const std::vector<Parameter>& parameters = kernel_.parameters();
    if (!follows_convention(parameters)) {
        throw ArgumentError(fmt::format(
            "kernel '{}' must start with the parameters (global uchar* image, int3 dimensions, int "
            "channelCount, float maxValue, global uchar* channelEnabled)",
            kernel_.name()));
    }
    for (const Parameter& parameter : parameters) {
        if (is_pointer(parameter)) require_byte_pointer(kernel_, parameter);
    }
    for (const Parameter& parameter : std::span(parameters).subspan(supplied))
        slots_.push_back(slot_for(kernel_, parameter));
}

bool CustomKernel::may_write(std::size_t slot) const {
    return is_pointer(kernel_.parameters()[supplied + slot]) && kernel_.may_write(supplied + slot);
}

void CustomKernel::run(GraphBuilder& builder, Texture& active, Mask mask,
                       std::span<const Value> arguments) const {
    // Each texture is given memory once, so that one which is named twice is one array.
    std::map<Texture*, bool> is_changed{{&active, true}};
    for (std::size_t s = 0; s < arguments.size(); ++s) {
        if (const auto* texture = std::get_if<TexturePtr>(&arguments[s]))
            is_changed[texture->get()] |= may_write(s);
    }
    // In the script's order, not that of addresses, so that the same kernels are generated each
    // time.
    std::map<Texture*, Array<std::uint8_t>> memory;
    const auto memory_of = [&](Texture& texture) {
        if (!memory.contains(&texture))
            memory[&texture] = builder.memory_of(texture, is_changed[&texture]);
        return memory[&texture];
    };

    const Size size = builder.size();
    const auto enabled =
        builder.kernel_runner().runtime().array<std::uint8_t>({mask[0], mask[1], mask[2], mask[3]});
    std::vector<Argument> all{memory_of(active),
                              int3{static_cast<int>(size.width), static_cast<int>(size.height), 1},
                              4, 255, enabled};
    for (std::size_t s = 0; s < arguments.size(); ++s) {
        if (const auto* texture = std::get_if<TexturePtr>(&arguments[s])) {
            all.emplace_back(memory_of(**texture));
        } else if (const auto* array = std::get_if<ByteString*>(&arguments[s])) {
            all.emplace_back(**array);
        } else if (const Decimal number = std::get<Decimal>(arguments[s]);
                   slots_[s].kind == Slot::Kind::integer) {
            all.emplace_back(number.rounded());
        } else {
            all.emplace_back(kernel_.parameters()[supplied + s].type.scalar == Scalar::f32
                                 ? number.to_float()
                                 : number.to_double());
        }
    }
    kernel_.launch(Range(size.bytes()), all);
}

void Kernels::add(const std::function<void(Library&)>& load) {
    const std::lock_guard lock(mutex_);
    looked_up_.clear();
    duplicates_.reset();
    load(library_);
}

std::shared_ptr<const CustomKernel> Kernels::custom(std::string_view name) const {
    if (name.starts_with('_')) return nullptr;
    const std::lock_guard lock(mutex_);
    if (const auto known = looked_up_.find(name); known != looked_up_.end()) return known->second;
    const std::optional<Kernel> kernel = library_.find(name);
    auto found = kernel ? std::make_shared<const CustomKernel>(*kernel) : nullptr;
    if (found || builtins().contains(name)) looked_up_.emplace(name, found);
    return found;
}

const Builtin* Kernels::builtin(std::string_view name, std::size_t arguments, Dialect dialect) {
    for (auto [form, end] = builtins().equal_range(name); form != end; ++form) {
        const Builtin& builtin = form->second;
        if (builtin.slots.size() == arguments && builtin.dialect.value_or(dialect) == dialect)
            return &builtin;
    }
    return nullptr;
}

std::vector<std::vector<Slot>> Kernels::forms(std::string_view name, Dialect dialect) const {
    if (const auto kernel = custom(name)) return {kernel->slots()};
    std::vector<std::vector<Slot>> forms;
    for (auto [form, end] = builtins().equal_range(name); form != end; ++form) {
        if (form->second.dialect.value_or(dialect) == dialect) forms.push_back(form->second.slots);
    }
    return forms;
}

std::vector<std::string> Kernels::names() const {
    std::set<std::string> names;
    for (const auto& [name, builtin] : builtins()) names.insert(name);
    const std::lock_guard lock(mutex_);
    for (const std::string& name : library_.kernel_names()) {
        if (!name.starts_with('_')) names.insert(name);
    }
    return {names.begin(), names.end()};
}

std::vector<Duplicate> Kernels::duplicates() const {
    const std::lock_guard lock(mutex_);
    if (!duplicates_) duplicates_ = library_.duplicates();
    return *duplicates_;
}

}  // namespace yoke::fl::detail
