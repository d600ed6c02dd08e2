#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "console.hpp"

namespace yoke::cli {

/// While it lives, the console's status line says what is under way. It shows only on a terminal,
/// and only once the console is a second old. There may be one at a time.
class Progress {
public:
    struct Status {
        std::string activity;
        std::optional<double> fraction{};  ///< Of the work, if it is known.
    };

    /// `status` is called on another thread, and must not wait for the work.
    Progress(Console& console, std::function<Status()> status);
    Progress(Console& console, const std::string& activity);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    /// Erases the line.
    ~Progress();

private:
    void refresh_until_ended();

    Console& console_;
    std::function<Status()> status_;
    std::mutex mutex_;
    std::condition_variable ended_;
    bool has_ended_ = false;
    std::thread thread_;
};

/// Gives the result of `work()`, during which the activity is shown.
template <class Work>
auto with_progress(Console& console, const std::string& activity, Work work) {
    const Progress progress(console, activity);
    return work();
}

}  // namespace yoke::cli
