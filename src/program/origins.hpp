#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

struct Origin {
    std::string file;
    std::size_t line = 0;
};

/// Where the lines of a Source's text came from, by its `#line` directives.
class Origins {
public:
    explicit Origins(std::string_view text);

    /// Lines count from 1. Nothing for one that is before every directive.
    [[nodiscard]] std::optional<Origin> of(std::size_t line) const;

private:
    std::map<std::size_t, Origin> starts_;  ///< For the line after each directive.
};

}  // namespace yoke::detail
