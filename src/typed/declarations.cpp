#include "typed/declarations.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include <yoke/detail/proxy.hpp>
#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

bool is_reserved(std::string_view name) {
    constexpr auto words = std::to_array<std::string_view>(
        {"global",   "local",   "constant",  "generic",    "kernel",     "pipe",
         "restrict", "uniform", "read_only", "write_only", "read_write", "vec_step",
         "typeof",   "half",    "uchar",     "ushort",     "uint",       "ulong",
         "char",     "short",   "int",       "long",       "float",      "double"});
    constexpr auto widths = std::to_array<std::string_view>({"", "2", "3", "4", "8", "16"});
    const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
    return std::ranges::count(words, stem) > 0 &&
           std::ranges::count(widths, name.substr(stem.size())) > 0;
}

/// From "const char* signature_of() [with T = physics::Pair<float>]", "Pair_float".
std::string name_in(std::string_view signature) {
    signature.remove_prefix(signature.find("T = ") + 4);
    std::string name;
    std::size_t start = 0;  // Of the last qualified name.
    for (const char c : signature.substr(0, signature.rfind(']'))) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
            name += c;
        } else if (c == ':') {
            name.resize(start);
        } else if (c == '<' || c == ',') {
            name += '_';
            start = name.size();
        }
    }
    return device_name(name);
}

std::size_t alignment_of(const Layout& layout) {
    if (layout.item != nullptr) return alignment_of(*layout.item);
    if (layout.signature == nullptr) return layout.type.size;
    std::size_t alignment = 1;
    for (const Layout::Field& field : layout.fields)
        alignment = std::max(alignment, alignment_of(*field.layout));
    return alignment;
}

/// An array of -1 elements does not compile, and the error has its name.
std::string assertion(std::string_view name, std::string_view expression, std::size_t value) {
    return fmt::format("typedef char yoke_{}_{}[{} == {} ? 1 : -1];\n", name, value, expression,
                       value);
}

}  // namespace

std::string device_name(std::string_view name) {
    return std::string(name) + (is_reserved(name) ? "_" : "");
}

std::string Declarations::declare(const Layout& layout, std::string_view name) {
    if (layout.item != nullptr)
        return declare(*layout.item, fmt::format("{}[{}]", name, layout.count));
    return fmt::format(
        "{} {}", layout.signature != nullptr ? struct_name(layout) : layout.type.name(), name);
}

std::string Declarations::free_name(const Layout& layout) const {
    std::string name = name_in(layout.signature);
    while (std::ranges::count(names_, name, [](const auto& entry) { return entry.second; }) > 0) {
        if (!renames_)
            throw ArgumentError(
                fmt::format("two structs would both be called '{}' in a kernel; rename one", name));
        name += '_';
    }
    return name;
}

const std::string& Declarations::struct_name(const Layout& layout) {
    if (const auto known = names_.find(&layout); known != names_.end()) return known->second;
    const std::string& name = names_.emplace(&layout, free_name(layout)).first->second;

    std::vector<Layout::Field> fields = layout.fields;
    std::ranges::sort(fields, {}, &Layout::Field::offset);
    std::string members;
    std::string checks;
    std::size_t end = 0;
    const auto pad_to = [&](std::size_t offset) {
        if (offset > end)
            members += fmt::format("    uchar {}[{}];\n", Gap{end}.name(), offset - end);
    };
    for (const Layout::Field& field : fields) {
        const std::size_t alignment = alignment_of(*field.layout);
        if (field.offset < end) {
            throw ArgumentError(
                fmt::format("field '{}' of struct '{}' overlaps another; describe only one of them",
                            field.name, name));
        }
        if (field.offset % alignment != 0 || layout.type.size % alignment != 0) {
            throw ArgumentError(fmt::format(
                "field '{}' is at byte {} of the {} of struct '{}', but a device needs both to be "
                "multiples of {}; do not pack the struct",
                field.name, field.offset, layout.type.size, name, alignment));
        }
        const std::string spelt = device_name(field.name);
        pad_to(field.offset);
        members += fmt::format("    {};\n", declare(*field.layout, spelt));
        checks += assertion(fmt::format("{}_{}_is_at", name, spelt),
                            fmt::format("__builtin_offsetof({}, {})", name, spelt), field.offset);
        end = field.offset + field.layout->type.size;
    }
    pad_to(layout.type.size);
    checks += assertion(name + "_has_size", fmt::format("sizeof({})", name), layout.type.size);
    text_ += fmt::format("typedef struct {0} {{\n{1}}} {0};\n{2}\n", name, members, checks);
    return name;
}

std::vector<Gap> gaps_of(const Layout& layout) {
    std::vector<Layout::Field> fields = layout.fields;
    std::ranges::sort(fields, {}, &Layout::Field::offset);
    std::vector<Gap> gaps;
    std::size_t end = 0;
    for (const Layout::Field& field : fields) {
        if (field.offset > end) gaps.push_back({end, field.offset - end});
        end = field.offset + field.layout->type.size;
    }
    if (layout.type.size > end) gaps.push_back({end, layout.type.size - end});
    return gaps;
}

Ref record_struct(const Layout& layout, const void* bytes) {
    if (bytes == nullptr) {
        throw ArgumentError(fmt::format(
            "a lambda makes a '{}', which has no default value; copy one, and assign its fields",
            name_in(layout.signature)));
    }
    const Ref variable = record(Action::zeros, boolean, {}, {}, {}, &layout);
    for (std::size_t k = 0; k < layout.type.size; ++k) {
        const std::uint8_t byte = static_cast<const std::uint8_t*>(bytes)[k];
        if (byte == 0) continue;
        const Ref place = record_place(Action::byte, Scalar::u8, variable, k);
        record(Action::store, Scalar::u8, place, Tracer::as<std::uint8_t>(byte));
    }
    return variable;
}

void require_positional(const Layout& layout, bool is_aggregate, bool may_have_more_fields) {
    bool is_positional = is_aggregate;
    std::size_t end = 0;
    for (const Layout::Field& field : layout.fields) {
        is_positional &= may_have_more_fields ? field.offset == end : field.offset >= end;
        end = field.offset + field.layout->type.size;
    }
    if (is_positional) return;
    throw ArgumentError(fmt::format(
        "a lambda makes a '{}', but {}; copy one, and assign its fields", name_in(layout.signature),
        is_aggregate ? "YOKE_DESCRIBE may not list its first fields in their order"
                     : "cannot call its constructor"));
}

std::string declare_structs(std::span<const Layout* const> layouts) {
    Declarations declarations(false);
    for (const Layout* layout : layouts) (void)declarations.declare(*layout, "");
    const std::string& text = declarations.text();
    return (text.find("    double") != std::string::npos ? std::string(enable_double) : "") + text;
}

}  // namespace yoke::detail
