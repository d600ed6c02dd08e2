#include "fl/language/source_text.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <boost/locale/utf.hpp>

#include "fl/language/limits.hpp"
#include "fl/language/words.hpp"
#include "program/text_file.hpp"

namespace yoke::fl::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view join_marker = "__";
constexpr std::string_view argument_marker = "#type";

/// What comes before a line's comment. Only a declaration has quotes that may hold a '#'.
std::string_view code_of(std::string_view line) {
    if (!skip_blanks(line).starts_with("--")) return without_comment(line);
    const std::string_view last = split_declaration(line).back();
    return line.substr(0, static_cast<std::size_t>(last.data() - line.data()) + last.size());
}

/// A comment's bytes mean nothing, so they may be in any encoding.
void require_utf8(const SourceLine& line) {
    namespace utf = boost::locale::utf;
    const std::string_view code = code_of(line.text);
    for (auto next = code.begin(); next != code.end();) {
        const std::string_view rest(next, code.end());
        if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, code.end()))) continue;
        throw BuildError(fmt::format(
            "cannot read '{}': the byte 0x{:02X} on line {} is not UTF-8, so the file is "
            "probably in an encoding such as Windows-1252; save it as UTF-8",
            line.file->name, static_cast<unsigned char>(rest[0]), line.piece_of(rest).line));
    }
}

struct ArgumentUse {
    std::size_t index = 0;
    std::size_t digits = 0;  ///< None if no argument is meant.
};

/// The highest index below `count` that the text starts with.
ArgumentUse argument_use(std::string_view text, std::size_t count) {
    ArgumentUse use;
    for (const char digit : text) {
        if (digit < '0' || digit > '9') break;
        const std::size_t index = use.index * 10 + (digit - '0');
        if (index >= count) break;
        use = {index, use.digits + 1};
        if (index == 0) break;
    }
    return use;
}

bool is_joined(std::string_view written, Language language) {
    if (!written.ends_with(join_marker)) return false;
    if (language == Language::script) return true;
    // OpenCL C has names such as __ENDIAN_LITTLE__.
    std::size_t start = written.size();
    while (start > 0 && is_name_character(written[start - 1])) --start;
    const std::string_view name = written.substr(start);
    return name == join_marker || !name.starts_with(join_marker);
}

/// Appends `kept`, which is how the line `written` starts.
void append(SourceLine& line, std::string_view written, std::string_view kept, std::size_t number,
            const std::vector<std::string>& arguments, ReadingBudget& budget) {
    std::size_t copied = 0;
    const auto copy_to = [&](std::size_t end) {
        line.pieces.push_back({line.text.size(), number, copied + 1, written, false});
        line.text += kept.substr(copied, end - copied);
    };
    for (std::size_t at = kept.find(argument_marker); at != std::string_view::npos;
         at = kept.find(argument_marker, at + 1)) {
        const std::size_t digits = at + argument_marker.size();
        const ArgumentUse use = argument_use(kept.substr(digits), arguments.size());
        if (use.digits == 0) continue;
        budget.spend_bytes(arguments[use.index].size());
        copy_to(at);
        line.pieces.push_back({line.text.size(), number, at + 1, written, true});
        line.text += arguments[use.index];
        copied = digits + use.digits;
    }
    copy_to(kept.size());
}

}  // namespace

void ReadingBudget::spend_file() {
    if (++files_ <= limits::files) return;
    throw OverLimit(
        fmt::format("that is over the limit of {} files, counting each time that one "
                    "is included",
                    limits::files));
}

void ReadingBudget::spend_line() {
    if (++lines_ <= limits::lines) return;
    throw OverLimit(fmt::format("the text is over the limit of {} lines, with all that it includes",
                                limits::lines));
}

void ReadingBudget::spend_bytes(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= limits::text_bytes) return;
    throw OverLimit(fmt::format("the text is over the limit of {} MiB, with all that it includes",
                                limits::text_mebibytes));
}

const SourceLine::Piece& SourceLine::piece_of(std::string_view part) const {
    const auto offset = static_cast<std::size_t>(part.data() - text.data());
    return *std::prev(std::ranges::upper_bound(pieces, offset, {}, &Piece::offset));
}

std::size_t SourceLine::column_of(std::string_view part) const {
    const Piece& piece = piece_of(part);
    const auto offset = static_cast<std::size_t>(part.data() - text.data());
    return piece.column + (piece.is_argument ? 0 : offset - piece.offset);
}

Place SourceLine::place_of(std::string_view part) const {
    const Piece& piece = piece_of(part);
    return {file->name, piece.line, column_of(part), std::string(piece.written)};
}

std::vector<SourceLine> source_lines(std::string_view bytes, const std::string& name,
                                     const std::vector<std::string>& arguments, Language language,
                                     ReadingBudget& budget) {
    budget.spend_file();
    budget.spend_bytes(bytes.size());
    const auto file =
        std::make_shared<const SourceFile>(SourceFile{name, yoke::detail::normalised(bytes, name)});

    std::vector<SourceLine> lines;
    bool continues = false;
    std::string_view rest = file->text;
    for (std::size_t number = 1; !rest.empty(); ++number) {
        budget.spend_line();
        std::string_view written = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(written.size() + 1);
        written = written.substr(0, written.find_last_not_of(blanks) + 1);

        if (!continues) lines.push_back({file, {}, {}});
        continues = is_joined(written, language);
        const std::size_t kept = written.size() - (continues ? join_marker.size() : 0);
        append(lines.back(), written, written.substr(0, kept), number, arguments, budget);
        if (language == Language::script && lines.back().text.size() > limits::script_line_bytes) {
            throw OverLimit(fmt::format("line {} of '{}' is over the limit of {} bytes", number,
                                        name, limits::script_line_bytes));
        }
    }
    if (language == Language::script) std::ranges::for_each(lines, require_utf8);
    return lines;
}

fs::path path_from(const fs::path& folder, std::string_view written) {
    fs::path path = folder / written;
    std::error_code ignored;
    if (written.find('\\') == std::string_view::npos || fs::exists(path, ignored)) return path;
    std::string forward(written);
    std::ranges::replace(forward, '\\', '/');
    return fs::exists(folder / forward, ignored) ? folder / forward : path;
}

std::string why_no_file(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return error.message();
    if (fs::is_directory(status)) return "it is a folder";
    return fs::is_regular_file(status) ? "" : "it is not a regular file";
}

std::string identity_of(const fs::path& path) {
    std::error_code error;
    const fs::path canonical = fs::canonical(path, error);
    return (error ? path : canonical).string();
}

}  // namespace yoke::fl::detail
