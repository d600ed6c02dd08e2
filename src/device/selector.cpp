#include "device/selector.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// Room for a thousand indices. The time to list devices grows faster than their number.
constexpr std::size_t max_selector_bytes = 4096;

bool matches(const DeviceInfo& info, const std::string& word) {
    if (word == "cpu" || word == "gpu" || word == "accelerator")
        return word == to_string(info.kind);
    return word == "all" ||
           std::ranges::any_of(std::array{&info.name, &info.vendor, &info.platform},
                               [&](const std::string* text) {
                                   return lower_case(*text).find(word) != std::string::npos;
                               });
}

/// A number is an index if there is such a device, and if it is too long for one, part of a name.
std::vector<std::size_t> find(const Devices& devices, std::string_view word, bool& by_index) {
    const auto index = parse_number<std::size_t>(word);
    by_index = index && (*index < devices.size() || word.size() < 3);
    std::vector<std::size_t> found;
    for (std::size_t d = 0; d < devices.size() && !word.empty(); ++d) {
        if (by_index ? d == index : matches(devices[d].info(), lower_case(word)))
            found.push_back(d);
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

std::vector<Pick> pick_devices(const Devices& devices, std::string_view selector) {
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
        const auto found = find(devices, parts ? trim(term.substr(0, slash)) : term, by_index);
        if (found.empty()) refuse(devices, term);
        for (const std::size_t index : found) {
            const bool is_new = std::ranges::find(picks, index, &Pick::index) == picks.end();
            if (by_index || is_new) picks.push_back({index, parts.value_or(1)});
        }
    }
    return picks;
}

}  // namespace yoke::detail
