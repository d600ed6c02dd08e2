#pragma once

// The words for an image's format and for a sampler. These throw UsageError, which quotes `where`.

#include <optional>
#include <string_view>

#include <yoke/image_format.hpp>

namespace yoke::cli {

/// What is left out follows from the file and the kernel.
struct FormatChoice {
    std::optional<ChannelOrder> order{};
    std::optional<ChannelType> type{};
};

/// From an order, a type, or both with a comma between.
[[nodiscard]] FormatChoice parse_format(std::string_view text, std::string_view where);

/// From words between commas, in any order.
[[nodiscard]] Sampler parse_sampler(std::string_view text, std::string_view where);

}  // namespace yoke::cli
