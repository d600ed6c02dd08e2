#pragma once

#include <cstdlib>

#include <yoke/options.hpp>

namespace yoke::detail::cluster {

/// Options with one field set from its variable, if that has a value. Throws ArgumentError.
[[nodiscard]] inline Options options_from_variable(const char* name, const char* variable) {
    Options options;
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') options.set(name, value);
    return options;
}

}  // namespace yoke::detail::cluster
