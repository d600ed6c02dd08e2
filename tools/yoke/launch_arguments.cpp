#include "launch_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <yoke/reach.hpp>

#include "declared_type.hpp"
#include "vector_argument.hpp"

namespace yoke::cli {
namespace {

/// As "saxpy(float a, global float* y)".
std::string signature(const Kernel& kernel) {
    std::vector<std::string> parameters;
    for (const Parameter& parameter : kernel.parameters())
        parameters.push_back(fmt::format("{} {}", declared_type(parameter), parameter.name));
    return fmt::format("{}({})", kernel.name(), fmt::join(parameters, ", "));
}

/// Whether the value is of the kind that the parameter calls for.
bool suits(const ArgumentRequest& given, const Parameter& parameter) {
    if (parameter.image) return given.is_array();
    if (given.format) return false;
    if (parameter.is_sampler) return std::holds_alternative<Sampler>(given.value);
    if (parameter.space == AddressSpace::value) {
        const auto* numbers = std::get_if<Numbers>(&given.value);
        return numbers != nullptr && (numbers->size() == 1 || parameter.type.width > 1);
    }
    if (parameter.space == AddressSpace::local) {
        return std::holds_alternative<LocalElements>(given.value);
    }
    return given.is_array() || std::holds_alternative<Null>(given.value);
}

std::string forms_for(const Parameter& parameter) {
    if (parameter.image)
        return fmt::format("{0}=FILE or {0}=zeros:HEIGHTxWIDTH, with @ORDER,TYPE if need be",
                           parameter.name);
    if (parameter.is_sampler)
        return parameter.name + "=sampler:WORDS, such as sampler:linear,clamp";
    if (parameter.space == AddressSpace::value) {
        return parameter.name +
               (parameter.type.width > 1 ? "=NUMBER,NUMBER,..." : "=NUMBER, such as 3 or 2.5");
    }
    if (parameter.space == AddressSpace::local) return parameter.name + "=local:COUNT";
    return fmt::format("{0}=FILE or {0}=zeros:COUNT", parameter.name);
}

void check_against_signature(const RunRequest& request, const Kernel& kernel) {
    const auto refuse = [&](const std::string& problem) {
        throw ArgumentError(fmt::format("kernel {} {}", signature(kernel), problem));
    };
    for (const auto& [name, given] : request.arguments) {
        if (std::ranges::count(kernel.parameters(), name, &Parameter::name) == 0) {
            refuse(fmt::format("has no parameter '{}'", name));
        }
    }
    for (const Parameter& parameter : kernel.parameters()) {
        if (parameter.space == AddressSpace::value && parameter.type.scalar == Scalar::opaque &&
            !parameter.is_sampler) {
            refuse(fmt::format(
                "takes '{}' by value, but only numbers can be passed so: make it a pointer",
                parameter.name));
        }
        const auto given = request.arguments.find(parameter.name);
        if (given == request.arguments.end()) {
            refuse(fmt::format("is missing argument '{}': give {}", parameter.name,
                               forms_for(parameter)));
        } else if (!suits(given->second, parameter)) {
            refuse(fmt::format("got the wrong kind of value for '{}': give {}", parameter.name,
                               forms_for(parameter)));
        }
    }
}

/// With no list yet.
LaunchArguments make_arrays(const RunRequest& request, const Runtime& runtime,
                            const Kernel& kernel) {
    LaunchArguments made;
    for (std::size_t i = 0; i < kernel.parameters().size(); ++i) {
        const Parameter& parameter = kernel.parameters()[i];
        const ArgumentRequest& given = request.arguments.at(parameter.name);
        if (parameter.image) {
            made.images.try_emplace(parameter.name, runtime, kernel, i, given);
        } else if (const auto* file = std::get_if<DataFile>(&given.value)) {
            made.arrays.try_emplace(parameter.name, runtime, parameter, *file);
        } else if (const auto* zeros = std::get_if<Zeros>(&given.value)) {
            made.arrays.try_emplace(parameter.name, runtime, parameter, *zeros);
        } else if (std::holds_alternative<Null>(given.value)) {
            // A kernel sees an empty array as NULL.
            made.arrays.try_emplace(parameter.name, runtime, parameter, Zeros{{0}});
        }
    }
    return made;
}

Argument value_argument(const Numbers& numbers, const Parameter& parameter) {
    if (parameter.type.width > 1) return vector_argument(numbers, parameter);
    return std::visit([](auto number) { return Argument(number); },
                      numbers[0].value_for(parameter));
}

enum class Accesses : std::uint8_t { declared, left_out };

std::vector<Argument> make_list(const RunRequest& request, const Kernel& kernel,
                                const LaunchArguments& made,
                                Accesses accesses = Accesses::declared) {
    std::vector<Argument> list;
    for (const Parameter& parameter : kernel.parameters()) {
        const ArgumentRequest& given = request.arguments.at(parameter.name);
        if (const auto* numbers = std::get_if<Numbers>(&given.value)) {
            list.push_back(value_argument(*numbers, parameter));
        } else if (const auto* elements = std::get_if<LocalElements>(&given.value)) {
            list.push_back(local(parameter.type, elements->count));
        } else if (const auto* sampler = std::get_if<Sampler>(&given.value)) {
            list.emplace_back(*sampler);
        } else {
            const Argument array = parameter.image
                                       ? Argument(made.images.at(parameter.name).image())
                                       : Argument(made.arrays.at(parameter.name).array());
            list.push_back(given.access && accesses == Accesses::declared ? given.access(array)
                                                                          : array);
        }
    }
    return list;
}

std::vector<ArgumentReach> find_reaches(const RunRequest& request, const Kernel& kernel,
                                        const LaunchArguments& made) {
    try {
        return reach_of(kernel, request.range, make_list(request, kernel, made));
    } catch (const ArgumentError&) {
        // A declaration such as `split` may suit a picture only once it has its channels.
        return reach_of(kernel, request.range,
                        make_list(request, kernel, made, Accesses::left_out));
    }
}

void fit_pictures(const RunRequest& request, const Kernel& kernel, LaunchArguments& made,
                  Console& console) {
    Arrays& arrays = made.arrays;
    if (std::ranges::none_of(arrays,
                             [](const auto& named) { return named.second.needs_reach(); })) {
        return;
    }
    const std::vector<ArgumentReach> reaches = find_reaches(request, kernel, made);
    for (std::size_t i = 0; i < reaches.size(); ++i) {
        const auto found = arrays.find(kernel.parameters()[i].name);
        if (found != arrays.end() && found->second.needs_reach()) {
            found->second.fit_to(reaches[i], console);
        }
    }
}

}  // namespace

LaunchArguments bind_arguments(const RunRequest& request, const Runtime& runtime,
                               const Kernel& kernel, Console& console) {
    check_against_signature(request, kernel);
    LaunchArguments made = make_arrays(request, runtime, kernel);
    fit_pictures(request, kernel, made, console);
    made.list = make_list(request, kernel, made);
    return made;
}

}  // namespace yoke::cli
