#include "platform/program_record.hpp"

#include <fmt/core.h>

#include "program/binary_cache.hpp"
#include "support/text.hpp"

namespace yoke::detail::platform {
namespace {

// A binary is this line, then a checksum and a body as fields. A field is its length in decimal, a
// colon and its bytes. The body's fields are the type, the linker's flags and three for each unit.
constexpr std::string_view binary_header = "yoke program 1\n";

std::string field(std::string_view bytes) {
    return fmt::format("{}:{}", bytes.size(), bytes);
}

std::optional<std::string_view> take_field(std::string_view& rest) {
    const std::size_t colon = rest.find(':');
    const auto size = parse_number<std::size_t>(rest.substr(0, colon));
    if (colon == std::string_view::npos || !size || *size > rest.size() - colon - 1)
        return std::nullopt;
    const std::string_view bytes = rest.substr(colon + 1, *size);
    rest.remove_prefix(colon + 1 + *size);
    return bytes;
}

}  // namespace

std::string to_binary(const ProgramRecord& record) {
    std::string body = field(std::to_string(record.type)) + field(record.link_flags);
    for (const ProgramRecord::Unit& unit : record.units)
        body += field(unit.is_self_contained ? "self-contained" : "as given") + field(unit.flags) +
                field(unit.text);
    return std::string(binary_header) + field(BinaryCache::key({body})) + field(body);
}

std::optional<ProgramRecord> from_binary(std::string_view binary) {
    if (!binary.starts_with(binary_header)) return std::nullopt;
    binary.remove_prefix(binary_header.size());
    const auto checksum = take_field(binary);
    auto body = take_field(binary);
    if (!body || checksum != BinaryCache::key({*body}) ||
        binary.find_first_not_of('\0') != std::string_view::npos)
        return std::nullopt;
    const auto type = parse_number<cl_program_binary_type>(take_field(*body).value_or(""));
    const auto link_flags = take_field(*body);
    if (!type || !link_flags || body->empty()) return std::nullopt;
    ProgramRecord record{*type, {}, std::string(*link_flags)};
    while (!body->empty()) {
        const auto kind = take_field(*body);
        const auto flags = take_field(*body);
        const auto text = take_field(*body);
        if (!text) return std::nullopt;
        record.units.push_back({std::string(*text), std::string(*flags), kind == "self-contained"});
    }
    return record;
}

}  // namespace yoke::detail::platform
