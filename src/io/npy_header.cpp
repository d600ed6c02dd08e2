#include "io/npy_header.hpp"

#include <fmt/format.h>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

#include "io/file_error.hpp"
#include "io/python_literal.hpp"

namespace yoke::io {
namespace {

using Syntax = PythonLiteral::Kind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

/// Far beyond any real array, and low enough that sums of sizes cannot overflow.
constexpr std::uint64_t max_bytes = std::uint64_t{1} << 48;

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> problem, Values&&... values) {
    throw std::invalid_argument(fmt::format(problem, std::forward<Values>(values)...));
}

std::uint64_t parse_size(std::string_view text) {
    if (text.ends_with('L')) text.remove_suffix(1);  // As Python 2 wrote its long integers.
    std::uint64_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc() || end != text.data() + text.size()) {
        refuse("'{:.40}' is not a size", text);
    }
    return size;
}

std::vector<std::uint64_t> parse_shape(const PythonLiteral& literal) {
    if (literal.kind != Syntax::sequence) refuse("the shape is not a tuple");
    if (literal.items.size() > max_npy_dimensions) {
        refuse("{} dimensions, but the limit is {}", literal.items.size(), max_npy_dimensions);
    }
    std::vector<std::uint64_t> shape;
    shape.reserve(literal.items.size());
    for (const PythonLiteral& item : literal.items) shape.push_back(parse_size(item.source));
    return shape;
}

std::uint64_t checked_bytes(std::uint64_t element_size, const std::vector<std::uint64_t>& shape) {
    if (std::ranges::count(shape, 0) > 0) return 0;
    std::uint64_t bytes = element_size;
    for (const std::uint64_t extent : shape) {
        if (bytes > max_bytes / extent) {
            refuse("shape ({}) is past the limit of 256 TiB", fmt::join(shape, ", "));
        }
        bytes *= extent;
    }
    return bytes;
}

struct StoredType {
    NpyType type;
    bool byte_swapped = false;
};

StoredType parse_type(const PythonLiteral& literal);

/// A type such as "<f4": byte order, kind and size.
StoredType parse_simple_type(std::string_view text) {
    std::string_view code = text;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    if (code.find_first_of("biufcV") != 0) {
        refuse("elements of type '{:.40}' are not numbers: convert them with astype()", text);
    }
    const NpyType type{static_cast<NpyType::Kind>(code[0]), parse_size(code.substr(1))};
    const bool is_record = type.kind == NpyType::Kind::record;
    if (type.size == 0 || type.size > (is_record ? max_bytes : 32) ||
        (type.kind == NpyType::Kind::complex && type.size % 2 != 0)) {
        refuse("type '{:.40}' has an impossible size", text);
    }
    return {type, text.starts_with(foreign_order) && type.size > 1 && !is_record};
}

/// A list of (name, type) or (name, type, shape), in which padding is a field too.
NpyType parse_record_type(const PythonLiteral& literal) {
    NpyType record{NpyType::Kind::record, 0, std::string(literal.source)};
    for (const PythonLiteral& field : literal.items) {
        const std::vector<PythonLiteral>& parts = field.items;
        if (parts.size() < 2 || parts.size() > 3) refuse("'{:.40}' is not a field", field.source);
        const StoredType stored = parse_type(parts[1]);
        if (stored.byte_swapped) {
            refuse("field {:.40} is not in this machine's byte order: convert it with astype()",
                   parts[0].source);
        }
        record.size += parts.size() == 2 ? stored.type.size
                                         : checked_bytes(stored.type.size, parse_shape(parts[2]));
        if (record.size > max_bytes) refuse("its records are past the limit of 256 TiB");
    }
    if (record.size == 0) refuse("its records are empty");
    return record;
}

StoredType parse_type(const PythonLiteral& literal) {
    if (literal.kind == Syntax::string) return parse_simple_type(literal.unquoted());
    if (literal.kind == Syntax::sequence) return {parse_record_type(literal)};
    refuse("'{:.40}' is not a type", literal.source);
}

const PythonLiteral& entry(const PythonLiteral& dict, std::string_view key) {
    for (std::size_t i = 0; i < dict.items.size(); i += 2) {
        const PythonLiteral& name = dict.items[i];
        if (name.kind == Syntax::string && name.unquoted() == key) return dict.items[i + 1];
    }
    refuse("it has no '{}'", key);
}

NpyHeader parse_header(std::string_view text) {
    const PythonLiteral dict = parse_python_literal(text);
    if (dict.kind != Syntax::dict) refuse("it is not a dictionary");
    const StoredType stored = parse_type(entry(dict, "descr"));
    const std::vector<std::uint64_t> shape = parse_shape(entry(dict, "shape"));
    checked_bytes(stored.type.size, shape);
    const std::string_view order = entry(dict, "fortran_order").source;
    if (order != "True" && order != "False") refuse("fortran_order is neither True nor False");
    return {{stored.type, shape}, order == "True", stored.byte_swapped};
}

/// Each byte of Latin-1 is its own code point.
std::string latin1_to_utf8(std::string_view text) {
    const std::vector<unsigned char> bytes(text.begin(), text.end());
    return boost::locale::conv::utf_to_utf<char>(std::u32string(bytes.begin(), bytes.end()));
}

/// The header's length is a little-endian number of this many bytes.
std::size_t length_bytes(int version) {
    return version == 1 ? 2 : 4;
}

std::string format_type(const NpyType& type) {
    if (!type.fields.empty()) return type.fields;
    const bool has_order = type.size > 1 && type.kind != NpyType::Kind::record;
    return fmt::format("'{}{}{}'", has_order ? native_order : '|', static_cast<char>(type.kind),
                       type.size);
}

}  // namespace

NpyType NpyType::component() const {
    return kind == Kind::complex ? NpyType{Kind::floating, size / 2} : *this;
}

std::string NpyType::name() const {
    switch (kind) {
        case Kind::boolean:
            return "bool";
        case Kind::signed_integer:
            return fmt::format("int{}", size * 8);
        case Kind::unsigned_integer:
            return fmt::format("uint{}", size * 8);
        case Kind::floating:
            return fmt::format("float{}", size * 8);
        case Kind::complex:
            return fmt::format("complex{}", size * 8);
        case Kind::record:
            break;
    }
    return fmt::format("{}-byte records", size);
}

std::uint64_t NpyLayout::bytes() const {
    std::uint64_t total = type.size;
    for (const std::uint64_t extent : shape) total *= extent;
    return total;
}

NpyHeader read_npy_header(ByteSource& file) {
    const std::string start = file.read_text(std::min<std::size_t>(file.remaining(), magic.size()));
    if (start.starts_with("PK")) {
        throw FileError(file.path(), "this is an archive of arrays: its name must end in .npz");
    }
    if (start != magic) throw FileError(file.path(), "not an .npy file");

    const int version = static_cast<unsigned char>(file.read_text(2)[0]);
    if (version < 1 || version > 3) {
        throw FileError(file.path(),
                        fmt::format(".npy version {} is unknown; 1 to 3 can be read", version));
    }

    const std::string digits = file.read_text(length_bytes(version));
    std::size_t length = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) {
        length |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
    }
    if (length > max_npy_header_bytes) {
        throw FileError(file.path(), fmt::format("its header takes {} bytes, but the limit is {}",
                                                 length, max_npy_header_bytes));
    }

    const std::string text = file.read_text(length);
    try {
        return parse_header(version == 3 ? text : latin1_to_utf8(text));
    } catch (const std::invalid_argument& problem) {
        throw FileError(file.path(), fmt::format("unusable .npy header: {}", problem.what()));
    }
}

std::string format_npy_header(const NpyLayout& layout) {
    constexpr std::size_t alignment = 64;
    std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                                   format_type(layout.type), fmt::join(layout.shape, ", "),
                                   layout.shape.size() == 1 ? "," : "");
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
    const int version = is_ascii && text.size() + alignment <= 0xFFFF ? 1 : 3;

    std::string start = std::string(magic) + static_cast<char>(version) + '\0';
    const std::size_t unpadded = start.size() + length_bytes(version) + text.size();
    text.append(alignment - 1 - unpadded % alignment, ' ') += '\n';
    for (std::size_t i = 0; i < length_bytes(version); ++i) {
        start += static_cast<char>(text.size() >> (8 * i));
    }
    return start + text;
}

}  // namespace yoke::io
