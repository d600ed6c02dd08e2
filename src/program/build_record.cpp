// An entry is a line of signatures, a line with each kernel's limits, the warnings, a NUL and the
// binary.

#include "program/build_record.hpp"

#include <locale>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <yoke/error.hpp>

namespace yoke::detail {

std::string serialise(const BuildRecord& record, std::string_view binary) {
    std::string text = serialise(record.signatures) + '\n';
    for (const auto& [name, kernel] : record.kernels) {
        text += fmt::format("{} {} {} {} {} {} ", kernel.max_group_size, kernel.local_memory,
                            kernel.reported_group_size, kernel.preferred_group_multiple,
                            kernel.private_memory, fmt::join(kernel.required_group, " "));
    }
    return (text + '\n' + record.warnings + '\0').append(binary);
}

BuildEntry parse_build_entry(std::string_view text) {
    const auto take_until = [&](char end) {
        const std::size_t size = text.find(end);
        if (size == std::string_view::npos) throw Error("it is cut short");
        const std::string_view part = text.substr(0, size);
        text.remove_prefix(size + 1);
        return part;
    };
    BuildEntry entry;
    entry.record.signatures = parse_signatures(take_until('\n'));
    std::istringstream limits{std::string(take_until('\n'))};
    limits.imbue(std::locale::classic());
    for (const auto& [name, signature] : entry.record.signatures) {
        BuiltKernel& kernel = entry.record.kernels[name];
        kernel.name = name;
        limits >> kernel.max_group_size >> kernel.local_memory >> kernel.reported_group_size >>
            kernel.preferred_group_multiple >> kernel.private_memory;
        for (std::uint64_t& size : kernel.required_group) limits >> size;
    }
    if (!limits) throw Error("it lacks a kernel's limits");
    entry.record.warnings = take_until('\0');
    entry.binary = text;
    return entry;
}

}  // namespace yoke::detail
