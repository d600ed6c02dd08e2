#pragma once

#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <yoke/options.hpp>

namespace yoke::detail {

/// A runtime's log. Any thread may write to it.
class Log {
public:
    using Sink = std::function<void(LogLevel, std::string_view)>;

    /// With no sink, lines go to standard error.
    Log(LogLevel level, Sink sink) : level_(level), sink_(std::move(sink)) {}

    [[nodiscard]] bool takes(LogLevel level) const { return level <= level_; }

    template <class... Values>
    void operator()(LogLevel level, fmt::format_string<Values...> format,
                    Values&&... values) const {
        if (takes(level)) write(level, fmt::format(format, std::forward<Values>(values)...));
    }

private:
    void write(LogLevel level, std::string_view line) const;

    LogLevel level_;
    Sink sink_;
    mutable std::mutex mutex_;
};

[[nodiscard]] std::string_view to_string(LogLevel level);

}  // namespace yoke::detail
