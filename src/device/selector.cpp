#include "device/selector.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// Room for a thousand indices. The time to list devices grows faster than their number.
constexpr std::size_t max_selector_bytes = 4096;

bool has_part(const std::string& text, const std::string& word) {
    return lower_case(text).find(word) != std::string::npos;
}

bool is_kind(const std::string& word) {
    return word == "cpu" || word == "gpu" || word == "accelerator" || word == "all";
}

bool matches(const DeviceInfo& info, const std::string& word) {
    if (is_kind(word)) return word == "all" || word == to_string(info.kind);
    return has_part(info.name, word) || has_part(info.vendor, word) ||
           has_part(info.platform, word);
}

/// A number is an index if there is such a device, and if it is too long for one, part of a name.
std::vector<std::size_t> find(const Devices& devices, std::span<const Device> duplicates,
                              const std::string& word, bool& by_index) {
    const auto index = parse_number<std::size_t>(word);
    by_index = index && (*index < devices.size() || word.size() < 3);
    std::vector<std::size_t> found;
    if (word.empty()) return found;
    for (std::size_t d = 0; d < devices.size(); ++d) {
        if (by_index ? d == index : matches(devices[d].info(), word)) found.push_back(d);
    }
    if (by_index || is_kind(word)) return found;
    const bool is_listed = !found.empty();
    for (std::size_t d = 0; d < duplicates.size(); ++d) {
        const DeviceInfo& info = duplicates[d].info();
        if (is_listed ? has_part(info.platform, word) : matches(info, word))
            found.push_back(devices.size() + d);
    }
    return found;
}

[[noreturn]] void refuse(const Devices& devices, std::string_view term) {
    std::string list;
    for (std::size_t d = 0; d < devices.size(); ++d) {
        list +=
            fmt::format("\n  {}: {} ({})", d, devices[d].name(), to_string(devices[d].info().kind));
    }
    throw ArgumentError(
        fmt::format("no device matches '{}'. Choose by index, kind or part of a name, from:{}",
                    term, list.empty() ? " none" : list));
}

}  // namespace

std::vector<Pick> pick_devices(const Devices& devices, std::string_view selector,
                               std::span<const Device> duplicates) {
    if (selector.size() > max_selector_bytes) {
        throw ArgumentError(
            fmt::format("a device selector of {} bytes is over the limit of {}; choose by kind or "
                        "by part of a name",
                        selector.size(), max_selector_bytes));
    }
    std::vector<Pick> picks;
    for (const std::string_view term : split_commas(selector)) {
        const std::size_t slash = term.rfind('/');
        const auto parts = parse_number<std::size_t>(
            slash == std::string_view::npos ? "" : trim(term.substr(slash + 1)));
        if (parts == 0) throw ArgumentError(fmt::format("'{}' cuts a device into no parts", term));

        bool by_index = false;
        const auto found = find(devices, duplicates,
                                lower_case(parts ? trim(term.substr(0, slash)) : term), by_index);
        if (found.empty()) refuse(devices, term);
        for (const std::size_t index : found) {
            const bool is_new = std::ranges::find(picks, index, &Pick::index) == picks.end();
            if (by_index || is_new) picks.push_back({index, parts.value_or(1)});
        }
    }
    return picks;
}

}  // namespace yoke::detail
