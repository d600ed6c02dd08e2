#include "program/signature.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/image_types.hpp"
#include "program/unused_code.hpp"

namespace yoke::detail {
namespace {

using Types = std::map<std::string, ElementType>;  ///< By name. A size of zero means unknown.

const std::vector<ElementType>& built_in_types() {
    // It is never destroyed, since the destructor of a global may ask for it.
    static const auto& types = *[] {
        auto* const all = new std::vector<ElementType>;
        for (auto s = static_cast<int>(Scalar::i8); s <= static_cast<int>(Scalar::f64); ++s) {
            for (const std::size_t width : {1, 2, 3, 4, 8, 16}) {
                all->push_back(ElementType::of(static_cast<Scalar>(s), width));
            }
        }
        return all;
    }();
    return types;
}

/// An image, a sampler or what else has no size that a compiler tells.
bool is_object(const RawParameter& parameter) {
    return parameter.has_access || parameter.type_name == "sampler_t" ||
           parameter.type_name == "queue_t";
}

/// Its type has no size if yoke does not support it.
Parameter object_parameter(const RawParameter& raw) {
    Parameter parameter{raw.name, raw.type_name, {}};
    if (const auto kind = image_kind_of(raw.type_name)) {
        parameter.type = {.size = 1};
        parameter.space = AddressSpace::global;
        parameter.is_const = raw.access == ImageParameter::Access::read_only;
        parameter.image = {*kind, raw.access};
    } else if (raw.type_name == "sampler_t") {
        parameter.type = ElementType::of<Sampler>();
        parameter.is_sampler = true;
    } else if (raw.has_access) {
        parameter.type_name = fmt::format("{} {}", to_string(raw.access), raw.type_name);
    }
    return parameter;
}

// A probe kernel carries a compile-time number out in its required group size, so that nothing has
// to run. Each number is below 256, since drivers refuse groups that they could not launch. It has
// a parameter because NVIDIA's compiler fails on a kernel without one.
constexpr std::size_t size_digits = 4;

std::string probe(std::size_t type, std::size_t fact, const std::string& number) {
    return fmt::format(
        "__kernel __attribute__((reqd_work_group_size(1 + ({}), 1, 1))) void yoke_probe_{}_{}(int "
        "yoke_unused) "
        "{{}}\n",
        number, type, fact);
}

/// One more than the index of the built-in type that `name` stands for, or zero.
std::string built_in_number(const std::string& name, bool has_double) {
    std::string sum = "0";
    for (std::size_t i = 0; i < built_in_types().size(); ++i) {
        const ElementType type = built_in_types()[i];
        if (type.scalar == Scalar::f16 || (type.scalar == Scalar::f64 && !has_double)) continue;
        sum +=
            fmt::format(" + {} * __builtin_types_compatible_p({}, {})", i + 1, name, type.name());
    }
    return sum;
}

void probe_types(Backend& backend, std::string_view source, std::string_view flags,
                 const std::vector<std::string>& names, bool identify, Types& types) {
    std::string text = fmt::format("{}\n", source);
    // OpenCL C 1.1 cannot name a double without it.
    if (backend.info().has_double) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    for (std::size_t t = 0; t < names.size(); ++t) {
        for (std::size_t digit = 0; digit < size_digits; ++digit) {
            text += probe(t, digit, fmt::format("(sizeof({}) >> {}) & 255", names[t], 8 * digit));
        }
        text += probe(t, size_digits,
                      identify ? built_in_number(names[t], backend.info().has_double) : "0");
    }
    // Nothing of it runs, and optimising the functions that are left may take seconds.
    const auto module = backend.build(text, without_warnings(flags) + " -cl-opt-disable");
    std::map<std::string, std::uint64_t> answers;
    for (const BuiltKernel& kernel : module->kernels()) {
        answers[kernel.name] = std::max<std::uint64_t>(kernel.required_group[0], 1) - 1;
    }
    for (std::size_t t = 0; t < names.size(); ++t) {
        const auto answer = [&](std::size_t fact) {
            return answers[fmt::format("yoke_probe_{}_{}", t, fact)];
        };
        ElementType& type = types[names[t]];
        for (std::size_t digit = 0; digit < size_digits; ++digit) {
            type.size |= answer(digit) << (8 * digit);
        }
        if (answer(size_digits) > 0) type = built_in_types().at(answer(size_digits) - 1);
    }
}

void resolve_types(Backend& backend, const TranslationUnit& unit, Types& types) {
    std::vector<std::string> names;
    for (const auto& [name, type] : types) {
        // A struct with no name is reported by its place, such as "(unnamed at file:1:2)".
        if (type.size == 0 && name.find(':') == std::string::npos) names.push_back(name);
    }
    if (names.empty()) return;
    const std::string declarations = without_unused_code(ParsedText(unit.text));
    const auto try_probe = [&](const std::vector<std::string>& some, bool identify) {
        try {
            probe_types(backend, declarations, unit.flags, some, identify, types);
            return true;
        } catch (const BuildError&) {
            return false;
        }
    };
    // A compiler may lack the built-in that identifies types, and still tell their sizes.
    if (try_probe(names, true) || try_probe(names, false) || names.size() == 1) return;
    // Some are incomplete, or another unit's.
    for (const std::string& name : names)
        (void)(try_probe({name}, true) || try_probe({name}, false));
}

Signature signature_of(const BuiltKernel& kernel, const Types& types) {
    Signature signature{.parameters = {}, .refusal = {}, .attributes = kernel.attributes};
    for (const RawParameter& raw : kernel.parameters) {
        signature.qualifiers.push_back(raw.qualifiers);
        Parameter& parameter = signature.parameters.emplace_back(
            is_object(raw) ? object_parameter(raw)
                           : Parameter{raw.name, raw.type_name, types.at(raw.type_name), raw.space,
                                       raw.is_const});
        // A pointer to what has no known size is as one to void.
        if (parameter.type.size == 0 && raw.space != AddressSpace::value)
            parameter.type = {.size = 1};
        if (parameter.type.size > 0 || !signature.refusal.empty()) continue;
        signature.refusal = fmt::format(
            "parameter '{}' has type {}, {}", raw.name, parameter.type_name,
            is_object(raw)
                ? "which yoke does not support; pass the data in a global array instead"
                : "whose size the compiler does not tell; give it a complete, named type");
    }
    return signature;
}

}  // namespace

ElementType built_in_type(const std::string& name) {
    if (name == "void") return {Scalar::opaque, 1, 1};
    const auto found = std::ranges::find(built_in_types(), name, &ElementType::name);
    return found != built_in_types().end() ? *found : ElementType{};
}

Signatures read_signatures(Backend& backend, const Module& module,
                           std::span<const TranslationUnit> units, bool resolve) {
    Types types;
    for (const BuiltKernel& kernel : module.kernels()) {
        for (const RawParameter& raw : kernel.parameters) {
            if (!is_object(raw)) types.emplace(raw.type_name, built_in_type(raw.type_name));
        }
    }
    for (const TranslationUnit& unit : units) {
        if (resolve) resolve_types(backend, unit, types);
    }

    Signatures signatures;
    for (const BuiltKernel& kernel : module.kernels()) {
        signatures.emplace(kernel.name, signature_of(kernel, types));
    }
    return signatures;
}

std::string describe(const Parameter& parameter) {
    if (parameter.image) {
        return fmt::format("{} {} {}", to_string(parameter.image->access), parameter.type_name,
                           parameter.name);
    }
    constexpr std::array spaces{"", "global ", "constant ", "local "};
    const bool says_const = parameter.is_const && parameter.space != AddressSpace::constant;
    return fmt::format("{}{}{}{} {}", spaces.at(static_cast<std::size_t>(parameter.space)),
                       says_const ? "const " : "", parameter.type_name,
                       parameter.space == AddressSpace::value ? "" : "*", parameter.name);
}

std::string describe_type(const Parameter& parameter) {
    std::string resolved = parameter.type.name();
    if (resolved == parameter.type_name) return resolved;
    return fmt::format("{} ({})", parameter.type_name, resolved);
}

}  // namespace yoke::detail
