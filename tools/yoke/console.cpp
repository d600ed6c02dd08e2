#include "console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <utility>

namespace yoke::cli {
namespace {

std::size_t terminal_columns() {
    constexpr std::size_t usual = 80;
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

}  // namespace

void Console::print(std::string_view text) {
    write(std::cout, text);
}

void Console::report(std::string_view text) {
    write(std::cerr, text);
}

void Console::warn(std::string_view text) {
    report(std::string("yoke: warning: ").append(text));
}

bool Console::is_terminal() {
    return ::isatty(STDERR_FILENO) != 0;
}

void Console::set_status(std::string text) {
    // A line that wraps could not be erased.
    text = text.substr(0, terminal_columns() - 1);
    const std::lock_guard lock(mutex_);
    if (text == status_) return;
    std::cerr << eraser() + text;
    status_ = std::move(text);
}

void Console::write(std::ostream& stream, std::string_view text) {
    const std::lock_guard lock(mutex_);
    if (!status_.empty()) std::cerr << eraser();
    stream << text << (text.ends_with('\n') ? "" : "\n");
    // Standard error is tied to standard output, so the line is flushed before the status.
    if (!status_.empty()) std::cerr << status_;
}

std::string Console::eraser() const {
    return status_.empty() ? "" : '\r' + std::string(status_.size(), ' ') + '\r';
}

}  // namespace yoke::cli
