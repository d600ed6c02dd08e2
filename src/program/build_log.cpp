#include "program/build_log.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "program/origins.hpp"
#include "support/text.hpp"

namespace yoke::detail {

std::string with_users_lines(std::string_view log, std::string_view name, std::string_view text) {
    if (name.empty()) return std::string(log);
    const Origins origins(text);
    const std::string mark = fmt::format("{}:", name);
    std::string result;
    for (auto at = log.find(mark); at != std::string_view::npos; at = log.find(mark)) {
        const std::size_t digits = at + mark.size();
        const std::size_t end = std::min(log.size(), log.find_first_not_of("0123456789", digits));
        const std::size_t line =
            parse_number<std::size_t>(log.substr(digits, end - digits)).value_or(0);
        if (const auto origin = origins.of(line)) {
            result += fmt::format("{}{}:{}", log.substr(0, at), origin->file, origin->line);
        } else {
            result += log.substr(0, end);
        }
        log.remove_prefix(end);
    }
    return result += log;
}

}  // namespace yoke::detail
