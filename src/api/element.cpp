#include <yoke/element.hpp>

#include <array>

#include <fmt/core.h>

namespace yoke {

std::string ElementType::name() const {
    if (scalar == Scalar::opaque) return fmt::format("{}-byte struct", size);
    constexpr std::array names{"",     "char", "uchar", "short", "ushort", "int",
                               "uint", "long", "ulong", "half",  "float",  "double"};
    const char* base = names.at(static_cast<std::size_t>(scalar));
    return width == 1 ? base : fmt::format("{}{}", base, width);
}

}  // namespace yoke
