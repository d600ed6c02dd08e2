#pragma once

#include <chrono>
#include <iosfwd>
#include <mutex>
#include <string>
#include <string_view>

namespace yoke::cli {

/// Standard output and standard error, with a status line that stays below their lines. Any thread
/// may use it.
class Console {
public:
    /// These end the text with a newline, if it has none.
    void print(std::string_view text);
    void report(std::string_view text);
    void warn(std::string_view text);

    /// Whether standard error is a terminal. If not, there must be no status line.
    [[nodiscard]] static bool is_terminal();

    /// Replaces the status line, cut to the terminal's width. Empty text erases it.
    void set_status(std::string text);

    /// Since it was made.
    [[nodiscard]] std::chrono::steady_clock::duration elapsed() const {
        return std::chrono::steady_clock::now() - start_;
    }

private:
    void write(std::ostream& stream, std::string_view text);
    /// The characters that erase the status line.
    [[nodiscard]] std::string eraser() const;

    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::string status_;
};

}  // namespace yoke::cli
