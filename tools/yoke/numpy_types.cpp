#include "numpy_types.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/value_conversion.hpp"

namespace yoke::cli {
namespace {

using Kind = io::NpyType::Kind;

Kind numpy_kind(Scalar scalar) {
    switch (scalar) {
        case Scalar::i8:
        case Scalar::i16:
        case Scalar::i32:
        case Scalar::i64:
            return Kind::signed_integer;
        case Scalar::u8:
        case Scalar::u16:
        case Scalar::u32:
        case Scalar::u64:
            return Kind::unsigned_integer;
        case Scalar::f16:
        case Scalar::f32:
        case Scalar::f64:
            return Kind::floating;
        case Scalar::opaque:
            break;
    }
    return Kind::record;
}

/// Reals for integers are most likely the wrong file, whatever their values.
bool converts_to(const io::NpyType& given, const io::NpyType& wanted) {
    if (given.kind == Kind::record || wanted.kind == Kind::record) {
        const bool is_bytes = given.kind == Kind::record || given.kind == Kind::boolean;
        return is_bytes && given.size == wanted.size && wanted.kind == Kind::record;
    }
    const io::NpyType component = given.component();
    return io::is_number(component) &&
           (component.kind != Kind::floating || wanted.kind == Kind::floating);
}

}  // namespace

bool takes_any_type(const Parameter& parameter) {
    return parameter.type_name == "void";
}

io::NpyType numpy_type(Scalar scalar) {
    return {numpy_kind(scalar), ElementType::of(scalar).size};
}

io::NpyType numpy_type(const Parameter& parameter) {
    const ElementType type = parameter.type;
    if (takes_any_type(parameter)) return {Kind::unsigned_integer, 1};
    if (parameter.type_name == "bool" && type.size == 1) return {Kind::boolean, 1};
    if (type.scalar == Scalar::opaque) return {Kind::record, type.size};
    return numpy_type(type.scalar);
}

io::NpyLayout numpy_layout(const Parameter& parameter, std::vector<std::uint64_t> shape) {
    io::NpyLayout layout{numpy_type(parameter), std::move(shape)};
    if (parameter.type.width > 1) layout.shape.push_back(parameter.type.size / layout.type.size);
    return layout;
}

io::NpyLayout converted(io::NpyLayout layout, const Parameter& parameter) {
    const io::NpyType wanted = numpy_type(parameter);
    if (takes_any_type(parameter) || wanted.kind == Kind::record) return layout;
    if (layout.type.kind != Kind::complex) {
        layout.type = wanted;
    } else if (parameter.type.scalar == Scalar::f16) {
        // NumPy has no complex type of halves.
        layout.type = wanted;
        layout.shape.push_back(2);
    } else {
        layout.type.size = 2 * wanted.size;
    }
    return layout;
}

std::optional<std::string> mismatch(const io::NpyLayout& layout, const Parameter& parameter) {
    if (takes_any_type(parameter)) return std::nullopt;

    const ElementType type = parameter.type;
    const io::NpyType wanted = numpy_type(parameter);
    if (!converts_to(layout.type, wanted)) {
        return fmt::format("holds {}, but the kernel takes {}*, which needs {}", layout.type.name(),
                           parameter.type_name, wanted.name());
    }
    if (type.width == 3 && (layout.shape.empty() || layout.shape.back() != 4)) {
        return fmt::format("needs a last axis of 4, since a {} is padded to four components",
                           type.name());
    }
    const std::uint64_t bytes = converted(layout, parameter).bytes();
    if (bytes % type.size != 0) {
        return fmt::format("holds {} values of {}, which is not a whole number of {}",
                           bytes / wanted.size, wanted.name(), type.name());
    }
    return std::nullopt;
}

}  // namespace yoke::cli
