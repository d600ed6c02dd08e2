#include <yoke/range.hpp>

#include <algorithm>

#include <fmt/core.h>

namespace yoke {
namespace {

void require_unused(const Range::Sizes& values, std::size_t dimensions, std::uint64_t neutral,
                    const char* what) {
    for (std::size_t d = dimensions; d < values.size(); ++d) {
        if (values[d] == neutral) continue;
        throw ArgumentError(fmt::format("the {} is {} in dimension {}, but the range has only {}",
                                        what, values[d], d + 1, dimensions));
    }
}

}  // namespace

Range Range::group(Count x, Count y, Count z) const {
    Range range = *this;
    range.group_sizes_ = {x, y, z};
    if (std::ranges::min(range.group_sizes_) == 0) {
        throw ArgumentError("a group size cannot be 0; leave group() out to let yoke choose");
    }
    require_unused(range.group_sizes_, dimensions_, 1, "group size");
    return range;
}

Range Range::offset(Count x, Count y, Count z) const {
    Range range = *this;
    range.offsets_ = {x, y, z};
    require_unused(range.offsets_, dimensions_, 0, "offset");
    return range;
}

Range Range::round_up() const {
    Range range = *this;
    range.rounds_up_ = true;
    return range;
}

}  // namespace yoke
