#include "support/log.hpp"

#include <array>
#include <cstdio>

namespace yoke::detail {

std::string_view to_string(LogLevel level) {
    constexpr std::array names{"off", "error", "warning", "info", "debug"};
    return names.at(static_cast<std::size_t>(level));
}

void Log::write(LogLevel level, std::string_view line) const {
    const std::lock_guard lock(mutex_);
    if (!sink_) {
        std::fputs(fmt::format("yoke {}: {}\n", to_string(level), line).c_str(), stderr);
        return;
    }
    try {
        sink_(level, line);
    } catch (...) {
        return;  // A line that cannot be logged must not fail the work that it tells of.
    }
}

}  // namespace yoke::detail
