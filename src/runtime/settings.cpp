#include "runtime/settings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "device/backend.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace yoke {
namespace detail {
namespace {

template <auto Field>
bool set_text(Options& options, std::string_view text) {
    options.*Field = text;
    return true;
}

bool set_shares(Options& options, std::string_view text) {
    std::vector<double> shares;
    for (const std::string_view part : split_commas(text)) {
        const auto share = parse_number<double>(part);
        if (!share || !std::isfinite(*share) || *share < 0) return false;
        shares.push_back(*share);
    }
    options.shares = shares;
    return true;
}

template <auto Field>
bool set_switch(Options& options, std::string_view text) {
    const std::string word = lower_case(trim(text));
    const bool yes = word == "1" || word == "true" || word == "on" || word == "yes";
    if (!yes && word != "0" && word != "false" && word != "off" && word != "no") return false;
    options.*Field = yes;
    return true;
}

template <auto Field>
bool set_bytes(Options& options, std::string_view text) {
    const auto bytes = parse_bytes(text);
    if (bytes) options.*Field = bytes;
    return bytes.has_value();
}

bool set_queues(Options& options, std::string_view text) {
    const auto count = parse_number<std::size_t>(trim(text));
    if (!count || *count < 1 || *count > Backend::max_queues) return false;
    options.queues = count;
    return true;
}

bool set_log(Options& options, std::string_view text) {
    for (int i = 0; i <= static_cast<int>(LogLevel::debug); ++i) {
        if (to_string(static_cast<LogLevel>(i)) != lower_case(trim(text))) continue;
        options.log_level = static_cast<LogLevel>(i);
        return true;
    }
    return false;
}

template <auto Field>
bool is_set(const Options& options) {
    return (options.*Field).has_value();
}

struct Setting {
    std::string_view name;
    const char* variable;
    std::string_view expected;
    bool (*is_set)(const Options&);
    bool (*set)(Options&, std::string_view);  ///< False if the text is not as expected.

    void apply(Options& options, std::string_view called, std::string_view text) const {
        if (set(options, text)) return;
        throw ArgumentError(fmt::format("{} is '{}', but must be {}", called, text, expected));
    }
};

constexpr std::array settings{
    Setting{"devices", "YOKE_DEVICES", "", is_set<&Options::devices>, set_text<&Options::devices>},
    Setting{"shares", "YOKE_SHARES", "a weight of 0 or more for each device, such as 1,3",
            is_set<&Options::shares>, set_shares},
    Setting{"zero_copy", "YOKE_ZERO_COPY", "0 or 1", is_set<&Options::zero_copy>,
            set_switch<&Options::zero_copy>},
    Setting{"check", "YOKE_CHECK", "0 or 1", is_set<&Options::check>, set_switch<&Options::check>},
    Setting{"analyser", "YOKE_ANALYSER", "", is_set<&Options::analyser>,
            set_text<&Options::analyser>},
    Setting{"pin_limit", "YOKE_PIN_LIMIT", "a number of bytes, such as 4096, 512M or 2G",
            is_set<&Options::pin_limit>, set_bytes<&Options::pin_limit>},
    Setting{"memory_limit", "YOKE_MEMORY_LIMIT", "a number of bytes, such as 4096, 512M or 2G",
            is_set<&Options::memory_limit>, set_bytes<&Options::memory_limit>},
    Setting{"queues", "YOKE_QUEUES", "a number from 1 to 16", is_set<&Options::queues>, set_queues},
    Setting{"fold", "YOKE_FOLD", "0 or 1", is_set<&Options::fold>, set_switch<&Options::fold>},
    Setting{"trace", "YOKE_TRACE", "", is_set<&Options::trace>, set_text<&Options::trace>},
    Setting{"cache_dir", "YOKE_CACHE_DIR", "", is_set<&Options::cache_dir>,
            set_text<&Options::cache_dir>},
    Setting{"log", "YOKE_LOG", "off, error, warning, info or debug", is_set<&Options::log_level>,
            set_log},
};

/// Empty if it is not set.
std::string_view environment(const char* variable) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): yoke sets none.
    return value != nullptr ? value : "";
}

std::filesystem::path usual_cache_dir() {
    const std::filesystem::path shared = environment("XDG_CACHE_HOME");
    if (shared.is_absolute()) return shared / "yoke";
    const std::filesystem::path home = environment("HOME");
    return home.empty() ? home : home / ".cache" / "yoke";
}

}  // namespace

Options with_environment(Options options) {
    for (const Setting& setting : settings) {
        const std::string_view text = environment(setting.variable);
        if (!setting.is_set(options) && !text.empty())
            setting.apply(options, setting.variable, text);
    }
    if (!options.cache_dir) options.cache_dir = usual_cache_dir();
    return options;
}

}  // namespace detail

Options& Options::set(std::string_view name, std::string_view value) {
    std::vector<std::string> names;
    for (const detail::Setting& setting : detail::settings) {
        if (setting.name == name) {
            setting.apply(*this, name, value);
            return *this;
        }
        names.emplace_back(setting.name);
    }
    throw ArgumentError(
        fmt::format("there is no option '{}'; there are {}", name, detail::join(names)));
}

}  // namespace yoke
