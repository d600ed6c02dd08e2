#include "vector_argument.hpp"

#include <fmt/core.h>

#include <array>
#include <cstddef>
#include <cstring>

#include "io/value_conversion.hpp"
#include "numpy_types.hpp"

namespace yoke::cli {
namespace {

/// A struct stands for any type of its size. The largest vector is a double16.
template <std::size_t size = 128>
Argument as_struct(const std::vector<std::byte>& bytes) {
    if constexpr (size > 2) {
        if (bytes.size() < size) return as_struct<size / 2>(bytes);
    }
    struct {
        std::array<std::byte, size> bytes;
    } value{};
    std::memcpy(&value, bytes.data(), size);
    return value;
}

}  // namespace

Argument vector_argument(const std::vector<Number>& numbers, const Parameter& parameter) {
    const ElementType type = parameter.type;
    if (numbers.size() != type.width) {
        throw ArgumentError(
            fmt::format("argument '{}': a {} takes {} numbers between commas, but was given {}",
                        parameter.name, type.name(), type.width, numbers.size()));
    }
    const io::NpyType component = numpy_type(parameter);
    std::vector<std::byte> bytes(type.size);
    for (std::size_t k = 0; k < numbers.size(); ++k) {
        const io::Value value = numbers[k].value_for(parameter);
        if (io::convert_value(value, &bytes[k * component.size], component)) continue;
        throw ArgumentError(fmt::format("argument '{}': {} is out of range for {}, which holds {}",
                                        parameter.name, numbers[k].text(), type.name(),
                                        io::describe_values(component)));
    }
    return as_struct(bytes);
}

}  // namespace yoke::cli
