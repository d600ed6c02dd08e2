#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "fl/assets/assets.hpp"
#include "io/file_error.hpp"
#include "io/input_file.hpp"
#include "program/text_file.hpp"
#include "support/text.hpp"

namespace yoke::fl::detail {
namespace {

namespace core = yoke::detail;

std::string read_text(const std::filesystem::path& path) {
    io::InputFile file(path);
    if (file.remaining() > core::max_text_bytes) {
        throw io::FileError(
            path, fmt::format("over the limit of {} MiB for a csv file", core::max_text_mebibytes));
    }
    return core::normalised(file.read_text(file.remaining()), path.string());
}

/// Takes what comes before the next separator, and the separator, off the front of `text`.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

/// Where semicolons separate, a comma is a decimal mark.
char separator_of(std::string_view text) {
    for (const char candidate : {';', ','}) {
        if (text.find(candidate) != std::string_view::npos) return candidate;
    }
    return '\t';
}

std::string_view without_blanks(std::string_view field) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    while (true) {
        field = core::trim(field);
        if (field.starts_with(no_break_space)) {
            field.remove_prefix(no_break_space.size());
        } else if (field.ends_with(no_break_space)) {
            field.remove_suffix(no_break_space.size());
        } else {
            return field;
        }
    }
}

std::string_view bare(std::string_view field) {
    field = without_blanks(field);
    const bool is_quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
    return is_quoted ? without_blanks(field.substr(1, field.size() - 2)) : field;
}

/// Spreadsheets and NumPy write 7 as 7.00, 7,00 or 7.0e+00.
std::optional<std::uint8_t> parse_byte(std::string_view field) {
    std::string digits(field.substr(field.starts_with('+') ? 1 : 0));
    std::ranges::replace(digits, ',', '.');
    const std::optional<double> value = core::parse_number<double>(digits);
    if (!value || *value != std::floor(*value) || *value < 0 || *value > 255) return std::nullopt;
    return static_cast<std::uint8_t>(*value);
}

std::string fault_of(std::string_view field) {
    constexpr std::size_t max_shown = 40;
    return fmt::format(
        "'{}' is not a whole number from 0 to 255; the file must hold only those, "
        "between commas, with no heading",
        field.substr(0, max_shown));
}

}  // namespace

std::vector<std::uint8_t> load_csv(const std::filesystem::path& path) {
    const std::string text = read_text(path);
    const char separator = separator_of(text);
    std::vector<std::uint8_t> values;
    std::string_view rest = text;
    bool lacks_separator = false;  // After the last value, so the next line may start with it.
    for (std::size_t line_number = 1; !rest.empty(); ++line_number) {
        std::string_view line = take_until(rest, '\n');
        // Excel's note of the separator.
        if (line_number == 1 && line.starts_with("sep=")) continue;
        const auto fail = [&](std::size_t column, const std::string& problem) {
            throw io::FileError(path,
                                fmt::format("line {}, field {}: {}", line_number, column, problem));
        };
        const bool ends_in_separator = without_blanks(line).ends_with(separator);
        // Empty fields at the end of a line are padding, but one before a value is a lost value.
        std::size_t last_filled = 0;
        for (std::size_t column = 1; !line.empty(); ++column) {
            const std::string_view field = bare(take_until(line, separator));
            if (field.empty()) continue;
            const bool continues_last_line = last_filled == 0 && column == 2 && lacks_separator;
            if (last_filled + 1 != column && !continues_last_line) {
                fail(last_filled + 1, "a value is missing");
            }
            const std::optional<std::uint8_t> value = parse_byte(field);
            if (!value) fail(column, fault_of(field));
            values.push_back(*value);
            last_filled = column;
        }
        if (last_filled != 0) lacks_separator = !ends_in_separator;
    }
    if (values.empty()) throw io::FileError(path, "it holds no numbers");
    return values;
}

}  // namespace yoke::fl::detail
