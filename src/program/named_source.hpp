#pragma once

#include <filesystem>
#include <string_view>

#include "program/source.hpp"

namespace yoke::detail {

/// As source_from_file(), as if the file held `text`. There need be no such file.
[[nodiscard]] Source source_from_named_text(std::string_view text,
                                            const std::filesystem::path& path,
                                            const BuildOptions& options);

}  // namespace yoke::detail
