// Each variable and parameter in helpers/ ends with an underscore. A name that was also a user's
// macro would break the helper, and one that was a kernel's would keep it from being rebased.

#include "program/helpers.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

struct Helper {
    std::string_view name;
    std::string_view text;
};

constexpr std::array helpers{
    Helper{
        "<yoke/atomic.h>",
#include "atomic.h.inc"
    },
    Helper{
        "<yoke/complex.h>",
#include "complex.h.inc"
    },
    Helper{
        "<yoke/group.h>",
#include "group.h.inc"
    },
    Helper{
        "<yoke/random.h>",
#include "random.h.inc"
    },
    Helper{
        "<yoke/sample.h>",
#include "sample.h.inc"
    },
};

}  // namespace

std::optional<std::string_view> helper_text(std::string_view header) {
    const auto found = std::ranges::find(helpers, header, &Helper::name);
    return found != helpers.end() ? std::optional(found->text) : std::nullopt;
}

std::string helper_names() {
    std::vector<std::string> names(helpers.size());
    std::ranges::transform(helpers, names.begin(), &Helper::name);
    return join(names);
}

}  // namespace yoke::detail
