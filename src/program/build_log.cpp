#include "program/build_log.hpp"

#include <algorithm>
#include <iomanip>
#include <iterator>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

struct Origin {
    std::string file;
    std::size_t line = 0;
};

/// Where the line after each directive came from, by its own number.
std::map<std::size_t, Origin> read_directives(std::string_view text) {
    std::map<std::size_t, Origin> origins;
    std::istringstream lines{std::string(text)};
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (!line.starts_with("#line ")) continue;
        std::istringstream words(line.substr(line.find(' ')));
        Origin origin;
        if (words >> origin.line >> std::quoted(origin.file)) origins[number + 1] = origin;
    }
    return origins;
}

}  // namespace

std::string with_users_lines(std::string_view log, std::string_view name, std::string_view text) {
    if (name.empty()) return std::string(log);
    const auto origins = read_directives(text);
    const std::string mark = fmt::format("{}:", name);
    std::string result;
    for (auto at = log.find(mark); at != std::string_view::npos; at = log.find(mark)) {
        const std::size_t digits = at + mark.size();
        const std::size_t end = std::min(log.size(), log.find_first_not_of("0123456789", digits));
        const std::size_t line =
            parse_number<std::size_t>(log.substr(digits, end - digits)).value_or(0);
        const auto next = origins.upper_bound(line);
        if (next == origins.begin()) {
            result += log.substr(0, end);
        } else {
            const auto& [first, origin] = *std::prev(next);
            result +=
                fmt::format("{}{}:{}", log.substr(0, at), origin.file, origin.line + line - first);
        }
        log.remove_prefix(end);
    }
    return result += log;
}

}  // namespace yoke::detail
