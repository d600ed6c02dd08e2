#pragma once

#include <cstddef>
#include <iosfwd>
#include <mutex>
#include <string>
#include <string_view>

namespace yoke::cli {

/// Standard output and standard error, with a progress bar that stays below their lines. The bar
/// shows only where standard error is a terminal. Any thread may use it.
class Console {
public:
    Console() = default;
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;

    /// Erases the bar.
    ~Console();

    /// Both end the text with a newline, if it has none.
    void print(std::string_view text);
    void report(std::string_view text);

    void show_progress(std::size_t done, std::size_t total);

private:
    void write(std::ostream& stream, std::string_view text);
    void erase_bar() const;

    std::mutex mutex_;
    std::string bar_;
};

}  // namespace yoke::cli
