#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <yoke/program.hpp>

namespace yoke::detail {

/// A program as one self-contained text: its defines come first and its includes are inlined, with
/// `#line` directives that keep the user's files and lines in compiler logs. No driver opens a
/// file, so the text and the flags alone decide what is built.
struct Source {
    std::string name;  ///< The file's path, or "<source>".
    std::string text;
    std::string flags;
};

/// Both throw BuildError for a file that cannot be read, and ArgumentError for bad options.
[[nodiscard]] Source source_from_text(std::string_view text, const BuildOptions& options);
[[nodiscard]] Source source_from_file(const std::filesystem::path& path,
                                      const BuildOptions& options);

/// As if the file held `text`. There need be no such file.
[[nodiscard]] Source source_from_named_text(std::string_view text,
                                            const std::filesystem::path& path,
                                            const BuildOptions& options);

}  // namespace yoke::detail
