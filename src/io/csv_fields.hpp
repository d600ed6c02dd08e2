#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace yoke::io {

/// Cuts the text of a csv file into lines and fields, which point into it. Empty fields at the end
/// of a line are dropped, as are comments that start with "# ".
class CsvFields {
public:
    /// The separator is the one in Excel's note "sep=", or else the one between the numbers.
    explicit CsvFields(std::string_view text);

    /// Moves to the next line. False at the end.
    bool next_line();

    /// Without their quotes and blanks.
    [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
    [[nodiscard]] std::size_t line_number() const { return line_number_; }
    [[nodiscard]] bool ends_in_separator() const { return ends_in_separator_; }
    [[nodiscard]] char separator() const { return separator_; }

private:
    std::string_view rest_;
    char separator_ = ',';
    std::vector<std::string_view> fields_;
    std::size_t line_number_ = 0;
    bool ends_in_separator_ = false;
};

/// Whether it starts as a number does, or stands for a missing one, and so is no name.
[[nodiscard]] bool is_value(std::string_view field);

}  // namespace yoke::io
