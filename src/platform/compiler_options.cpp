#include "platform/compiler_options.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail::platform {

std::optional<std::vector<std::string>> split_options(std::string_view text) {
    std::vector<std::string> words;
    bool is_quoted = false;
    bool is_between = true;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (!is_quoted && trim(text.substr(i, 1)).empty()) {
            is_between = true;
            continue;
        }
        if (std::exchange(is_between, false)) words.emplace_back();
        if (text[i] == '"') {
            is_quoted = !is_quoted;
        } else {
            const bool is_escape =
                text.substr(i, 2) == "\\\"" || (!is_quoted && text.substr(i, 2) == "\\ ");
            words.back() += text[is_escape ? ++i : i];
        }
    }
    return is_quoted ? std::nullopt : std::optional(words);
}

std::optional<BuildOptions> parse_options(std::string_view text) {
    const auto words = split_options(text);
    if (!words) return std::nullopt;
    BuildOptions options;
    std::set<std::string> undefined;
    std::vector<std::string> flags;
    for (auto word = words->begin(); word != words->end(); ++word) {
        const std::string flag = word->substr(0, 2);
        if (flag != "-D" && flag != "-U" && flag != "-I") {
            if (!word->empty()) flags.push_back(*word);
            continue;
        }
        if (*word == flag && word + 1 == words->end()) return std::nullopt;
        const std::string value = *word == flag ? *++word : word->substr(2);
        const std::size_t equals = value.find('=');
        if (flag == "-I") {
            options.include_dirs.emplace_back(value);
        } else if (flag == "-D") {
            options.defines[value.substr(0, equals)] =
                equals == std::string::npos ? "1" : value.substr(equals + 1);
            undefined.erase(value.substr(0, equals));
        } else {
            if (!std::ranges::all_of(
                    value, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }))
                return std::nullopt;
            options.defines.erase(value);
            undefined.insert(value);
        }
    }
    for (const std::string& name : undefined) options.preamble += fmt::format("#undef {}\n", name);
    options.flags = join(flags, " ");
    return options;
}

std::string with_default_language(std::string_view flags) {
    if (flags.find("-cl-std=") != std::string_view::npos) return std::string(flags);
    return std::string(trim(fmt::format("-cl-std=CL1.2 {}", flags)));
}

}  // namespace yoke::detail::platform
