#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail {

/// An error, shared by all the work that it spoiled.
class Failure {
public:
    explicit Failure(std::exception_ptr error) : error_(std::move(error)) {}

    [[noreturn]] void raise() {
        raised_ = true;
        std::rethrow_exception(error_);
    }
    [[nodiscard]] bool raised() const { return raised_; }

    /// Has Runtime::wait() raise it, though it was raised where nobody could see.
    void renew() { raised_ = false; }

private:
    std::exception_ptr error_;
    std::atomic<bool> raised_ = false;
};

struct Lane;
struct Task;
using TaskPtr = std::shared_ptr<Task>;
using Tasks = std::vector<TaskPtr>;

/// A device command, or a chore for the host, and its place in the order of things.
struct Task {
    /// What it counts as in reports. Staging is the host's half of a transfer.
    enum class Role : std::uint8_t { other, kernel, upload, download, stage_in, stage_out };
    enum class State : std::uint8_t { queued, submitted, done };

    // Set before it is submitted.
    Lane* lane = nullptr;
    Role role = Role::other;
    std::size_t device = 0;    ///< Whose time it takes, unless its role is `other`.
    std::uint64_t amount = 0;  ///< Items or bytes.
    std::uint64_t commands = 1;
    bool in_place = false;  ///< A kernel that works on host memory.
    bool replica = false;   ///< It copies data that stays valid elsewhere, so it may be redone.

    // The same, and dropped once it is done.
    std::variant<std::function<void()>, Command> work;
    std::string_view kernel;  ///< For errors; `holds` keeps it alive.
    Tasks inputs;             ///< It runs after these, and fails if one of them does.
    Tasks after;              ///< It runs after these, however they end.
    std::vector<std::shared_ptr<const void>> holds;  ///< What it uses.

    // The executor's. The last three are final once it is done.
    std::atomic<State> state = State::queued;
    std::uint64_t serial = 0;
    Fence fence;
    std::shared_ptr<Failure> failure;
    double seconds = 0;
    std::chrono::steady_clock::time_point started;  ///< Of a chore.

    /// Implies that every task that it runs after, and every earlier one of its lane, is done.
    [[nodiscard]] bool done() const { return state == State::done; }
    [[nodiscard]] bool failed() const { return done() && failure != nullptr; }
};

}  // namespace yoke::detail
