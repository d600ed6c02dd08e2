#include "builtin.hpp"

#include <array>
#include <charconv>
#include <utility>

namespace yoke::analyser {
namespace {

// From the Itanium C++ ABI. OpenCL's char is signed.
constexpr auto scalar_codes = std::to_array<std::pair<std::string_view, Scalar>>({
    {"c", Scalar::i8},
    {"a", Scalar::i8},
    {"h", Scalar::u8},
    {"s", Scalar::i16},
    {"t", Scalar::u16},
    {"i", Scalar::i32},
    {"j", Scalar::u32},
    {"l", Scalar::i64},
    {"m", Scalar::u64},
    {"Dh", Scalar::f16},
    {"f", Scalar::f32},
    {"d", Scalar::f64},
});

/// An identifier comes after its length.
std::optional<std::string_view> take_identifier(std::string_view& text) {
    const auto length = take_number(text);
    if (!length || *length > text.size()) return std::nullopt;
    const std::string_view identifier = text.substr(0, *length);
    text.remove_prefix(*length);
    return identifier;
}

/// const, volatile, or a named one such as an address space.
bool take_qualifier(std::string_view& text) {
    return take(text, "K") || take(text, "V") || (take(text, "U") && take_identifier(text));
}

ElementType first_type(std::string_view text) {
    take(text, "P");
    while (take_qualifier(text)) {
    }
    unsigned width = 1;
    if (take(text, "Dv")) {
        width = take_number(text).value_or(0);
        take(text, "_");
    }
    for (const auto& [code, scalar] : scalar_codes) {
        if (text.starts_with(code)) return ElementType::of(scalar, width);
    }
    return {};
}

}  // namespace

bool Builtin::is_integer() const {
    return type.scalar >= Scalar::i8 && type.scalar <= Scalar::u64;
}

bool Builtin::is_signed() const {
    return type.scalar == Scalar::i8 || type.scalar == Scalar::i16 || type.scalar == Scalar::i32 ||
           type.scalar == Scalar::i64;
}

std::optional<Builtin> demangle(std::string_view symbol) {
    if (!take(symbol, "_Z")) return std::nullopt;
    const auto name = take_identifier(symbol);
    if (!name) return std::nullopt;
    return Builtin{*name, first_type(symbol)};
}

bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::optional<unsigned> take_number(std::string_view& text) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(end - text.data());
    return number;
}

}  // namespace yoke::analyser
