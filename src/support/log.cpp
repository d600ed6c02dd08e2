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
    if (sink_) {
        sink_(level, line);
    } else {
        std::fputs(fmt::format("yoke {}: {}\n", to_string(level), line).c_str(), stderr);
    }
}

}  // namespace yoke::detail
