#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke {

enum class LogLevel : std::uint8_t { off, error, warning, info, debug };

/// A runtime's settings. A field that is left unset takes its environment variable, if that is set.
struct Options {
    /// YOKE_DEVICES: a selector, as for Devices::select(). By default, every usable device.
    std::optional<std::string> devices{};

    /// YOKE_SHARES: a fixed weight for each device, in place of balancing. Empty means balance.
    std::optional<std::vector<double>> shares{};

    /// YOKE_ZERO_COPY: whether devices that share host memory work on it in place. By default, yes.
    std::optional<bool> zero_copy{};

    /// YOKE_MEMORY_LIMIT: bytes that yoke may hold on each device, pins and staging included. By
    /// default, seven eighths of its memory. Host memory that a device works on in place is free.
    std::optional<std::uint64_t> memory_limit{};

    /// YOKE_QUEUES: how many queues each device may use, from 1 to 16. By default, 16.
    std::optional<std::size_t> queues{};

    /// YOKE_FOLD: whether a Sequence may run several launches as one. By default, yes.
    std::optional<bool> fold{};

    /// YOKE_TRACE: a file for a timeline of every command and build, in Chrome's trace format.
    std::optional<std::filesystem::path> trace{};

    /// YOKE_PIN_LIMIT: bytes of arrays that may be pinned for each discrete device. By default, a
    /// quarter of its memory or of the host's, whichever is less.
    std::optional<std::uint64_t> pin_limit{};

    /// YOKE_CHECK: whether each launch first verifies its footprints, slowly. By default,
    /// no.
    std::optional<bool> check{};

    /// YOKE_ANALYSER: the program that infers footprints, or "off". By default, the one that was
    /// built or installed with the library.
    std::optional<std::filesystem::path> analyser{};

    /// YOKE_CACHE_DIR: where binaries are cached. An empty path turns the cache off.
    std::optional<std::filesystem::path> cache_dir{};

    /// YOKE_LOG: how much to log. By default, nothing.
    std::optional<LogLevel> log_level{};

    /// Takes log lines in place of standard error, one at a time and on any thread.
    /// It must not call yoke.
    std::function<void(LogLevel, std::string_view)> log{};

    /// Sets a field from text, written as for its variable: `set("shares", "1,3")`. The name is the
    /// variable's, in lower case and without YOKE_. Throws ArgumentError.
    Options& set(std::string_view name, std::string_view value);
};

}  // namespace yoke
