#include "fl/language/diagnostics.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "fl/language/limits.hpp"
#include "support/nearest.hpp"

namespace yoke::fl {
namespace {

bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

bool is_control(char byte) {
    return static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
}

/// The start of the character that holds this byte, or the end of the text.
std::size_t character_start(std::string_view text, std::size_t offset) {
    if (offset >= text.size()) return text.size();
    while (offset > 0 && continues_character(text[offset])) --offset;
    return offset;
}

/// The line, or the part of a long one that is around the column, and the mark under it.
std::string excerpt(std::string_view line, std::size_t column) {
    constexpr std::size_t reach = 100;
    const std::size_t at = character_start(line, column == 0 ? 0 : column - 1);
    const std::size_t first = character_start(line, at - std::min(at, reach));
    const std::size_t last = character_start(line, first + 2 * reach);

    std::string shown = first > 0 ? "\n    ..." : "\n    ";
    std::string mark = first > 0 ? "\n       " : "\n    ";
    for (std::size_t index = first; index < last; ++index) {
        const char byte = line[index];
        shown += is_control(byte) && byte != '\t' ? '?' : byte;
        if (index < at && !continues_character(byte)) mark += byte == '\t' ? '\t' : ' ';
    }
    if (last < line.size()) shown += "...";
    return column == 0 ? shown : shown + mark + '^';
}

std::string errors_text(const std::vector<Diagnostic>& diagnostics) {
    std::string text;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.is_warning) continue;
        if (!text.empty()) text += '\n';
        text += diagnostic.text();
    }
    return text;
}

}  // namespace

std::string Diagnostic::text() const {
    std::string text = place.file;
    if (place.line > 0) text += fmt::format(":{}", place.line);
    if (place.line > 0 && place.column > 0) text += fmt::format(":{}", place.column);
    if (!text.empty()) text += ": ";
    text += fmt::format("{}: {}", is_warning ? "warning" : "error", message);
    if (!place.source_line.empty()) text += excerpt(place.source_line, place.column);
    return text;
}

ScriptError::ScriptError(std::vector<Diagnostic> diagnostics)
    : Error(errors_text(diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

namespace detail {

void Diagnostics::add(Diagnostic diagnostic) {
    std::size_t& count = diagnostic.is_warning ? warnings_ : errors_;
    if (count++ <= limits::diagnostics) found_.push_back(std::move(diagnostic));
}

void Diagnostics::error(Place place, std::string message) {
    add({std::move(place), std::move(message), false});
}

void Diagnostics::warn(Place place, std::string message) {
    add({std::move(place), std::move(message), true});
}

bool Diagnostics::has_enough_errors() const {
    return errors_ > limits::diagnostics;
}

bool Diagnostics::has_enough_warnings() const {
    return warnings_ > limits::diagnostics;
}

std::vector<Diagnostic> Diagnostics::report(const std::string& entry) const {
    std::vector<Diagnostic> kept;
    std::size_t errors = 0;
    std::size_t warnings = 0;
    for (const Diagnostic& one : found_) {
        if (++(one.is_warning ? warnings : errors) <= limits::diagnostics) kept.push_back(one);
    }
    const auto key = [&](const Diagnostic& one) {
        return std::tuple(one.place.file != entry, std::string_view(one.place.file), one.place.line,
                          one.place.column, std::string_view(one.message));
    };
    std::ranges::sort(kept, {}, key);
    kept.erase(std::ranges::unique(kept, {}, key).begin(), kept.end());

    const auto note = [&](std::string_view what, bool is_warning) {
        kept.push_back({{entry, 0, 0, {}},
                        fmt::format("there are more {} than the limit of {}; the rest are left out",
                                    what, limits::diagnostics),
                        is_warning});
    };
    if (has_enough_warnings()) note("warnings", true);
    if (has_enough_errors()) note("errors", false);
    return kept;
}

std::string cited(std::string_view word) {
    constexpr std::size_t max_bytes = 200;
    constexpr std::pair<std::string_view, std::string_view> invisible[] = {
        {"\xC2\xA0", "<no-break space>"},
        {"\xE2\x80\x8B", "<zero-width space>"},
        {"\xEF\xBB\xBF", "<byte order mark>"}};
    std::string_view rest = word.substr(0, character_start(word, max_bytes));
    const bool is_cut = rest.size() < word.size();
    std::string text = "'";
    while (!rest.empty()) {
        const auto* found = std::ranges::find_if(
            invisible, [&](const auto& entry) { return rest.starts_with(entry.first); });
        if (found != std::end(invisible)) {
            text += found->second;
            rest.remove_prefix(found->first.size());
            continue;
        }
        text += is_control(rest[0]) ? fmt::format("\\x{:02X}", int{rest[0]}) : std::string{rest[0]};
        rest.remove_prefix(1);
    }
    return text + (is_cut ? "...'" : "'");
}

std::string suggestion(std::string_view word, std::vector<std::string> names) {
    // Each name costs its length times the word's, so only the first of very many are tried.
    constexpr std::size_t max_work = 200'000;
    std::erase(names, word);
    std::size_t work = 0;
    const auto first_untried = std::ranges::find_if(names, [&](const std::string& name) {
        work += word.size() * name.size();
        return work > max_work;
    });
    names.erase(first_untried, names.end());
    if (names.empty()) return {};
    return fmt::format("; the nearest name is {}", cited(yoke::detail::nearest(word, names)));
}

}  // namespace detail
}  // namespace yoke::fl
