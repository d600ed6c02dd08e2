#include "io/csv_fields.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>

namespace yoke::io {
namespace {

std::string_view without_blanks(std::string_view field) {
    constexpr std::array<std::string_view, 3> blanks{" ", "\t", "\u00A0"};
    for (std::size_t before = 0; before != field.size();) {
        before = field.size();
        for (const std::string_view blank : blanks) {
            if (field.starts_with(blank)) field.remove_prefix(blank.size());
            if (field.ends_with(blank)) field.remove_suffix(blank.size());
        }
    }
    return field;
}

std::string_view bare(std::string_view field) {
    field = without_blanks(field);
    const bool is_quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
    return is_quoted ? without_blanks(field.substr(1, field.size() - 2)) : field;
}

/// Takes a line, and its end, off the front of `text`.
std::string_view take_line(std::string_view& text) {
    const auto is_end = [](char c) { return c == '\n' || c == '\r'; };
    const std::string_view line(text.begin(), std::ranges::find_if(text, is_end));
    text.remove_prefix(line.size());
    // Python's csv module ends lines with "\r\r\n" on Windows.
    for (const std::string_view end : {"\r\r\n", "\r\n", "\r", "\n"}) {
        if (!text.starts_with(end)) continue;
        text.remove_prefix(end.size());
        break;
    }
    return line;
}

/// Takes a field, and its separator, off the front of `line`.
std::string_view take_field(std::string_view& line, char separator) {
    std::size_t size = 0;
    for (bool is_quoted = false; size < line.size() && (is_quoted || line[size] != separator);) {
        is_quoted ^= line[size++] == '"';
    }
    const std::string_view field = line.substr(0, size);
    line.remove_prefix(std::min(size + 1, line.size()));
    return bare(field);
}

bool is_comment(std::string_view line) {
    return line == "#" || line.starts_with("# ");
}

/// Whether a tab has a field on each side, and so is not just a blank beside a comma.
bool is_tab_separated(std::string_view line) {
    const std::string_view first = take_field(line, '\t');
    const std::string_view second = take_field(line, '\t');
    return !first.empty() && !second.empty() && !first.ends_with(',') && !second.starts_with(',');
}

/// Only lines of numbers count, since names may hold anything. Where semicolons or tabs separate,
/// a comma is a decimal mark.
char separator_of(std::string_view text) {
    char separator = ' ';
    for (bool has_numbers = false; !text.empty();) {
        const std::string_view line = without_blanks(take_line(text));
        const std::size_t start = std::min(line.find_first_not_of("\",; \t"), line.size());
        has_numbers = has_numbers || is_value(line.substr(start, line.find(' ', start) - start));
        if (!has_numbers || is_comment(line)) continue;
        if (line.find(';') != std::string_view::npos) return ';';
        if (line.find('\t') != std::string_view::npos && is_tab_separated(line)) return '\t';
        if (line.find(',') != std::string_view::npos) separator = ',';
    }
    return separator;
}

}  // namespace

bool is_value(std::string_view field) {
    constexpr std::array<std::string_view, 9> words{"nan", "inf", "infinity", "true", "false",
                                                    "na",  "n/a", "#n/a",     "null"};
    if (field.starts_with("\u2212")) return true;
    field.remove_prefix(std::min(field.find_first_not_of("+-.,"), field.size()));
    if (field.empty()) return false;
    if (field[0] >= '0' && field[0] <= '9') return true;
    const std::string_view first = field.substr(0, field.find_first_of("\",;\t"));
    return std::ranges::any_of(words, [&](std::string_view word) {
        return boost::iequals(first, word, std::locale::classic());
    });
}

CsvFields::CsvFields(std::string_view text) : rest_(text) {
    constexpr std::string_view byte_order_mark = "\uFEFF";
    constexpr std::string_view note = "sep=";
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
    if (rest_.starts_with(note) && rest_.size() > note.size()) {
        separator_ = rest_[note.size()];
        take_line(rest_);
        ++line_number_;
    } else {
        separator_ = separator_of(rest_);
    }
}

bool CsvFields::next_line() {
    std::string_view line;
    do {
        if (rest_.empty()) return false;
        line = take_line(rest_);
        ++line_number_;
    } while (is_comment(line));

    ends_in_separator_ = without_blanks(line).ends_with(separator_);
    fields_.clear();
    while (!line.empty()) {
        // Spaces also line columns up.
        if (separator_ == ' ') line = without_blanks(line);
        fields_.push_back(take_field(line, separator_));
    }
    while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    return true;
}

}  // namespace yoke::io
