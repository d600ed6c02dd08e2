#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
    struct Start {
        std::size_t file = 0;  ///< An index, since any number of directives may share a long name.
        std::size_t line = 0;
    };

    std::vector<std::string> files_{""};
    std::map<std::size_t, Start> starts_;  ///< For the line after each directive.
};

}  // namespace yoke::detail
