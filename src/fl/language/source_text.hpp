#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/fl/script.hpp>

namespace yoke::fl::detail {

/// A limit that ends all reading. Whoever catches it knows the place.
class OverLimit : public BuildError {
public:
    using BuildError::BuildError;
};

/// What has been read so far. Each of these throws OverLimit.
class ReadingBudget {
public:
    void spend_file();
    void spend_line();
    void spend_bytes(std::size_t bytes);

private:
    std::size_t files_ = 0;
    std::size_t lines_ = 0;
    std::size_t bytes_ = 0;
};

struct SourceFile {
    std::string name;
    std::string text;  ///< With no byte order mark, and with "\n" after every line.
};

/// A line after its joins and its #typeN, which knows where each part was written.
struct SourceLine {
    struct Piece {
        std::size_t offset = 0;  ///< In the text.
        std::size_t line = 0;
        std::size_t column = 0;
        std::string_view written;  ///< All of that line in the file.
        bool is_argument = false;  ///< Then all of it is at the column of its #typeN.
    };

    std::shared_ptr<const SourceFile> file;
    std::string text;
    std::vector<Piece> pieces;

    // A part is a view of the text.
    [[nodiscard]] const Piece& piece_of(std::string_view part) const;
    [[nodiscard]] std::size_t column_of(std::string_view part) const;
    [[nodiscard]] Place place_of(std::string_view part) const;
};

enum class Language : std::uint8_t { script, kernel };

/// Throws BuildError for what is no text or, in a script, is not UTF-8; and OverLimit.
[[nodiscard]] std::vector<SourceLine> source_lines(std::string_view bytes, const std::string& name,
                                                   const std::vector<std::string>& arguments,
                                                   Language language, ReadingBudget& budget);

/// The path that a script wrote, from a folder. Backslashes separate too, if that finds something.
[[nodiscard]] std::filesystem::path path_from(const std::filesystem::path& folder,
                                              std::string_view written);

/// Why there is no regular file at the path, or nothing. A pipe, say, could be waited on for ever.
[[nodiscard]] std::string why_no_file(const std::filesystem::path& path);

/// The same for all paths to one file.
[[nodiscard]] std::string identity_of(const std::filesystem::path& path);

}  // namespace yoke::fl::detail
