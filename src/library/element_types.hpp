#pragma once

#include <map>
#include <string>

#include <yoke/element.hpp>

namespace yoke::detail {

/// The macros that stand for a type: `macro` itself, and those that start with it. Throws
/// ArgumentError unless the type is one of element_types().
[[nodiscard]] std::map<std::string, std::string> type_macros(ElementType type,
                                                             const std::string& macro);

}  // namespace yoke::detail
