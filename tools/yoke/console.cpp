#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

namespace yoke::cli {

Console::~Console() {
    erase_bar();
}

void Console::print(std::string_view text) {
    write(std::cout, text);
}

void Console::report(std::string_view text) {
    write(std::cerr, text);
}

void Console::show_progress(std::size_t done, std::size_t total) {
    constexpr std::size_t width = 30;
    if (::isatty(STDERR_FILENO) == 0) return;
    const std::lock_guard lock(mutex_);
    bar_ =
        fmt::format("[{:<{}}] {}/{}", std::string(width * done / total, '#'), width, done, total);
    std::cerr << '\r' << bar_;
}

void Console::write(std::ostream& stream, std::string_view text) {
    const std::lock_guard lock(mutex_);
    erase_bar();
    stream << text << (text.ends_with('\n') ? "" : "\n");
    // Standard error is tied to standard output, so the line is flushed before the bar.
    if (!bar_.empty()) std::cerr << bar_;
}

void Console::erase_bar() const {
    if (!bar_.empty()) std::cerr << '\r' << std::string(bar_.size(), ' ') << '\r';
}

}  // namespace yoke::cli
