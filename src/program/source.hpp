#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/program.hpp>

#include "device/backend.hpp"

namespace yoke::detail {

/// A program as one self-contained text: its defines come first and its includes are inlined, with
/// `#line` directives that keep the user's files and lines in compiler logs. No driver opens a
/// file, so the text and the flags alone decide what is built.
struct Source {
    std::string name;  ///< The file's path, or "<source>".
    std::string text;
    std::string flags;
    /// It has an `#error` for an include that could not be inlined, which a driver may yet follow.
    bool lacks_an_include = false;

    /// If there are any, it is *opaque*: there is no text, and these go to one device's driver as
    /// they are. It is neither analysed, rewritten nor cached. `flags` are then for the linker.
    std::vector<TranslationUnit> units{};

    [[nodiscard]] bool is_opaque() const { return !units.empty(); }
};

/// What reports say of an opaque source.
inline constexpr std::string_view opaque_reason =
    "the program is linked from several units, or only a driver can read it";

/// Files that are given as texts, by the name that includes them.
using Headers = std::map<std::string, std::string, std::less<>>;

/// Both throw BuildError for a file that cannot be read, and ArgumentError for bad options.
[[nodiscard]] Source source_from_text(std::string_view text, const BuildOptions& options,
                                      const Headers& headers = {});
[[nodiscard]] Source source_from_file(const std::filesystem::path& path,
                                      const BuildOptions& options);

/// As if the file held `text`. There need be no such file.
[[nodiscard]] Source source_from_named_text(std::string_view text,
                                            const std::filesystem::path& path,
                                            const BuildOptions& options);

}  // namespace yoke::detail
