#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

/// The first of the names that takes the fewest edits to reach, case aside. There must be one.
[[nodiscard]] std::string nearest(std::string_view word, const std::vector<std::string>& names);

}  // namespace yoke::detail
