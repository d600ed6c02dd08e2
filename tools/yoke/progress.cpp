#include "progress.hpp"

#include <fmt/core.h>

#include <chrono>
#include <utility>

namespace yoke::cli {
namespace {

std::string status_line(const Progress::Status& status, std::chrono::seconds elapsed) {
    constexpr std::size_t width = 20;
    std::string bar;
    if (status.fraction) {
        const auto percent = static_cast<std::size_t>(*status.fraction * 100);
        bar =
            fmt::format("[{:<{}}] {:3}% ", std::string(width * percent / 100, '#'), width, percent);
    }
    return fmt::format("{}{} ({} s)", bar, status.activity, elapsed.count());
}

}  // namespace

Progress::Progress(Console& console, std::function<Status()> status)
    : console_(console), status_(std::move(status)) {
    if (Console::is_terminal()) thread_ = std::thread(&Progress::refresh_until_ended, this);
}

Progress::Progress(Console& console, const std::string& activity)
    : Progress(console, [activity] { return Status{activity}; }) {}

Progress::~Progress() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        has_ended_ = true;
    }
    ended_.notify_one();
    thread_.join();
}

void Progress::refresh_until_ended() {
    constexpr std::chrono::milliseconds period(100);
    std::unique_lock lock(mutex_);
    while (!ended_.wait_for(lock, period, [this] { return has_ended_; })) {
        const auto elapsed = std::chrono::floor<std::chrono::seconds>(console_.elapsed());
        if (elapsed.count() > 0) console_.set_status(status_line(status_(), elapsed));
    }
    console_.set_status("");
}

}  // namespace yoke::cli
