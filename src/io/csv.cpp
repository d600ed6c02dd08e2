#include "io/csv.hpp"

#include <fmt/core.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/csv_fields.hpp"
#include "io/file_error.hpp"
#include "io/input_file.hpp"
#include "io/value_conversion.hpp"
#include "support/text.hpp"

namespace yoke::io {
namespace {

std::string read_csv_text(const std::filesystem::path& path, std::uint64_t max_mebibytes) {
    InputFile file(path);
    if (file.size() > max_mebibytes << 20) {
        throw FileError(path,
                        fmt::format("over the limit of {} MiB for a csv file", max_mebibytes));
    }
    std::string text = file.read_text(file.size());
    if (text.find('\0') == std::string::npos) return text;
    throw FileError(path,
                    "it holds a NUL byte, so it is probably UTF-16 or not text; save it as UTF-8");
}

/// Integers are exact to 64 bits. Spreadsheets and NumPy also write 7 as 7.00, 7,00 or 7.0e+00.
std::optional<Value> parse_cell(std::string_view field, bool wants_real) {
    constexpr std::string_view minus_sign = "\u2212";
    std::string text(field.substr(field.starts_with('+') ? 1 : 0));
    if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
    std::ranges::replace(text, ',', '.');
    if (!wants_real) {
        if (const auto integer = detail::parse_number<std::int64_t>(text)) return *integer;
        if (const auto integer = detail::parse_number<std::uint64_t>(text)) return *integer;
    }
    // From 2^53 up, a double may be only the neighbour of what was written.
    const std::optional<double> real = detail::parse_number<double>(text);
    if (real && (wants_real || std::abs(*real) < 0x1p53)) return *real;
    if (boost::iequals(text, "true", std::locale::classic())) return std::int64_t{1};
    if (boost::iequals(text, "false", std::locale::classic())) return std::int64_t{0};
    return std::nullopt;
}

/// As 1,234 is, with the mark at the given place.
bool may_group_thousands(std::string_view number, std::size_t mark) {
    const std::size_t first = number.find_first_of("0123456789");
    return first < mark && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4;
}

class CsvParser {
public:
    CsvParser(std::filesystem::path path, std::string_view text, NpyType type, bool is_list)
        : path_(std::move(path)), lines_(text), type_(std::move(type)), is_list_(is_list) {}

    CsvTable parse() && {
        while (lines_.next_line()) {
            if (lines_.fields().empty()) {
                if (rows_ > 0 && empty_line_ == 0) empty_line_ = lines_.line_number();
            } else if (rows_ == 0 && is_heading()) {
                headings_.push_back({cell(0), lines_.fields().size()});
            } else {
                if (rows_ == 0) start_rows();
                add_row();
            }
        }
        if (rows_ == 0) throw FileError(path_, "it holds no numbers");
        check_decimal_marks();
        NpyLayout layout{type_, {rows_, columns_}};
        if (is_list_) layout.shape = {data_.size() / type_.size};
        return {std::move(layout), std::move(data_)};
    }

private:
    struct Cell {
        std::size_t line = 0;
        std::size_t column = 0;
        std::string_view text{};
    };

    /// A line above the numbers.
    struct Heading {
        Cell first;
        std::size_t fields = 0;
    };

    /// The first values that have a point, or a comma.
    struct Mark {
        std::optional<Cell> decimal;   ///< One in which it can only be a decimal mark.
        std::optional<Cell> doubtful;  ///< One in which it may group thousands.
    };

    [[nodiscard]] Cell cell(std::size_t column) const {
        return {lines_.line_number(), column, lines_.fields()[column]};
    }

    [[noreturn]] void fail(const Cell& at, std::string_view problem) const {
        throw FileError(path_,
                        fmt::format("line {}, field {}: {}", at.line, at.column + 1, problem));
    }

    [[noreturn]] void fail_value(const Cell& at) const {
        if (!parse_cell(at.text, true)) {
            fail(at, fmt::format("'{:.40}' is not a number such as -1234.5, with no unit or "
                                 "thousands separator",
                                 at.text));
        }
        fail(at, fmt::format("'{:.40}' does not fit {}, which holds {}", at.text, type_.name(),
                             describe_values(type_)));
    }

    /// Where spaces separate, they may also be within a name.
    [[nodiscard]] bool is_heading() const {
        if (lines_.separator() == ' ') return !is_value(lines_.fields().front());
        return std::ranges::none_of(lines_.fields(), is_value);
    }

    /// Of the lines above the first row, only one may be as wide as it: a second is bad data.
    void start_rows() {
        columns_ = lines_.fields().size();
        first_line_ = lines_.line_number();
        bool has_names = false;
        for (const Heading& heading : headings_) {
            if (heading.fields < columns_) continue;
            if (std::exchange(has_names, true)) fail_value(heading.first);
            if (heading.fields > columns_ && !is_list_ && lines_.separator() != ' ') {
                fail({first_line_, columns_},
                     fmt::format("a value is missing, as line {} has {} names", heading.first.line,
                                 heading.fields));
            }
            if (heading.first.text.empty()) {
                fail(heading.first,
                     "the column has no name, so it probably numbers the rows: name it, or save "
                     "the table without its index");
            }
        }
        if (!is_list_ && !headings_.empty() && !has_names && columns_ == 2 &&
            lines_.separator() == ',') {
            fail(cell(0),
                 "there are two values under one name: name both or, if the comma is a decimal "
                 "mark, start the file with the line sep=;");
        }
    }

    void add_row() {
        const std::vector<std::string_view>& fields = lines_.fields();
        if (!is_list_) check_row_length();
        // In a list, a line may start with the separator that the last one lacks.
        const bool continues = is_list_ && lacks_separator_ && fields[0].empty();
        for (std::size_t column = continues ? 1 : 0; column < fields.size(); ++column) {
            add_value(cell(column));
        }
        lacks_separator_ = !lines_.ends_in_separator();
        ++rows_;
    }

    void check_row_length() const {
        if (columns_ == 1 && empty_line_ != 0) fail({empty_line_}, "a value is missing");
        const std::size_t count = lines_.fields().size();
        if (count == columns_) return;
        const std::size_t line = lines_.line_number();
        fail({count < columns_ ? line : first_line_, std::min(count, columns_)},
             fmt::format("a value is missing, as line {} has {}",
                         count < columns_ ? first_line_ : line, std::max(count, columns_)));
    }

    void add_value(const Cell& at) {
        if (at.text.empty()) fail(at, "a value is missing");
        const std::optional<Value> value =
            parse_cell(at.text, type_.kind == NpyType::Kind::floating);
        data_.resize(data_.size() + type_.size);
        if (!value || !convert_value(*value, &data_[data_.size() - type_.size], type_)) {
            fail_value(at);
        }
        for (const auto& [character, mark] : {std::pair('.', &point_), std::pair(',', &comma_)}) {
            const std::size_t place = at.text.find(character);
            if (place == std::string_view::npos) continue;
            auto& first = may_group_thousands(at.text, place) ? mark->doubtful : mark->decimal;
            if (!first) first = at;
        }
    }

    /// A point is a decimal mark unless commas are. A comma is one between semicolons, or where
    /// some value shows it.
    void check_decimal_marks() const {
        const bool has_points = point_.decimal || point_.doubtful;
        const bool is_comma_decimal = comma_.decimal || (lines_.separator() == ';' && !has_points);
        std::optional<Cell> doubtful = is_comma_decimal ? point_.doubtful : comma_.doubtful;
        if (!doubtful) return;
        fail(*doubtful, fmt::format("'{}' may be a fraction or thousands: save the numbers with "
                                    "decimal points, and without thousands separators",
                                    doubtful->text));
    }

    std::filesystem::path path_;
    CsvFields lines_;
    NpyType type_;
    bool is_list_;

    std::vector<std::byte> data_;
    std::vector<Heading> headings_;
    std::uint64_t rows_ = 0;
    std::size_t columns_ = 0;
    std::size_t first_line_ = 0;  ///< Of numbers.
    std::size_t empty_line_ = 0;  ///< The first below that, or 0.
    bool lacks_separator_ = false;
    Mark point_;
    Mark comma_;
};

}  // namespace

CsvTable read_csv(const std::filesystem::path& path, const NpyType& type, CsvOptions options) {
    const std::string text = read_csv_text(path, options.max_mebibytes);
    return CsvParser(path, text, type, options.is_list).parse();
}

}  // namespace yoke::io
