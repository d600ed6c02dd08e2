#pragma once

#include <cstddef>
#include <cstdlib>
#include <string>

namespace yoke::test {

/// A number from the environment, with which a random test is made longer or shorter.
inline std::size_t setting(const char* variable, std::size_t otherwise) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoul(text) : otherwise;
}

}  // namespace yoke::test
