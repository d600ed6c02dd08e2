#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

/// Replaces the bytes [begin, end).
struct TextEdit {
    std::size_t begin;
    std::size_t end;
    std::string text;
};

/// The edits must not overlap. The newlines that they replace are kept.
[[nodiscard]] std::string apply_edits(std::string_view text, std::vector<TextEdit> edits);

}  // namespace yoke::detail
