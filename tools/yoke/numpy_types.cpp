#include "numpy_types.hpp"

#include <fmt/core.h>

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

/// The type of a scalar, of a vector's components or of a struct.
io::NpyType numpy_type(ElementType type) {
    if (type.scalar == Scalar::opaque) return {Kind::record, type.size};
    return {numpy_kind(type.scalar), ElementType::of(type.scalar).size};
}

bool serves_as(const io::NpyType& given, const io::NpyType& wanted) {
    if (given.kind == Kind::boolean) return wanted.size == 1;
    if (given.kind == Kind::complex) {
        return wanted.kind == Kind::floating && given.size == 2 * wanted.size;
    }
    return given.kind == wanted.kind && given.size == wanted.size;
}

}  // namespace

io::NpyLayout numpy_layout(ElementType type, std::uint64_t count) {
    io::NpyLayout layout{numpy_type(type), {count}};
    if (type.width > 1) layout.shape.push_back(type.size / layout.type.size);
    return layout;
}

std::optional<std::string> mismatch(const io::NpyLayout& layout, const Parameter& parameter) {
    if (parameter.type_name == "void") return std::nullopt;

    const ElementType type = parameter.type;
    const io::NpyType wanted = numpy_type(type);
    if (!serves_as(layout.type, wanted)) {
        return fmt::format("holds {}, but the kernel takes {}*, which needs {}", layout.type.name(),
                           parameter.type_name, wanted.name());
    }
    if (type.width == 3 && (layout.shape.empty() || layout.shape.back() != 4)) {
        return fmt::format("needs a last axis of 4, since a {} is padded to four components",
                           type.name());
    }
    if (layout.bytes() % type.size != 0) {
        return fmt::format("holds {} values of {}, which is not a whole number of {}",
                           layout.bytes() / wanted.size, wanted.name(), type.name());
    }
    return std::nullopt;
}

}  // namespace yoke::cli
