#pragma once

#include <fmt/core.h>

#include <array>
#include <cstddef>
#include <string>

#include <yoke/kernel.hpp>

namespace yoke::cli {

[[nodiscard]] inline const char* name_of(AddressSpace space) {
    constexpr std::array names{"private", "global", "constant", "local"};
    return names.at(static_cast<std::size_t>(space));
}

/// As in the kernel's source: "global const float*", or "read_only image2d_t".
[[nodiscard]] inline std::string declared_type(const Parameter& parameter) {
    if (parameter.image)
        return fmt::format("{} {}", to_string(parameter.image->access), parameter.type_name);
    if (parameter.space == AddressSpace::value) return parameter.type_name;
    const bool says_const = parameter.is_const && parameter.space != AddressSpace::constant;
    return fmt::format("{} {}{}*", name_of(parameter.space), says_const ? "const " : "",
                       parameter.type_name);
}

}  // namespace yoke::cli
