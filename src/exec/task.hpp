#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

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
    [[nodiscard]] const std::exception_ptr& error() const { return error_; }
    [[nodiscard]] std::string what() const;
    [[nodiscard]] bool raised() const { return raised_; }

    /// Hands the error to somebody who asked for it, which counts as raising it.
    [[nodiscard]] std::exception_ptr deliver() {
        raised_ = true;
        return error_;
    }

private:
    std::exception_ptr error_;
    std::atomic<bool> raised_ = false;
};

class Manifest;
struct Lane;
struct Task;
using TaskPtr = std::shared_ptr<Task>;
using Tasks = InlineVector<TaskPtr, 3>;

/// A device command, or a chore for the host, and its place in the order of things.
///
/// A *train* is a task of unwatched kernel commands, which end and fail as one. More can join it
/// until it is full, or something waits for it or follows it.
struct Task {
    /// What it counts as in reports. Staging is the host's half of a transfer. The one input of a
    /// receive is its send.
    enum class Role : std::uint8_t {
        other,
        kernel,
        upload,
        download,
        send,
        receive,
        stage_in,
        stage_out
    };
    enum class State : std::uint8_t { queued, submitted, done };
    /// What recovery has made of its failure. A healed task's results are in place all the same.
    enum class RecoveryState : std::uint8_t { plain, unsettled, healed };

    // Set before it is submitted.
    Lane* lane = nullptr;
    Role role = Role::other;
    std::size_t device = 0;    ///< Whose time it takes, unless its role is `other`.
    std::uint64_t amount = 0;  ///< Items or bytes.
    Tracking watch = Tracking::times;
    bool in_place = false;    ///< A kernel that works on host memory.
    bool replica = false;     ///< It copies data that stays valid elsewhere, so it may be redone.
    bool is_covered = false;  ///< Its failure is left to recovery.
    std::uint64_t deed = 0;   ///< The serial of the latest that it is part of; see RedoLog.
    Manifest* manifest = nullptr;  ///< Of a train, while that deed is for launches that rejoin it.
    bool has_stowaways = false;    ///< A train with launches that have no deed.

    // The same, and dropped once it is done.
    std::variant<std::function<void()>, Command> work;
    std::string_view kernel;  ///< For errors; `holds` keeps it alive.
    Tasks inputs;             ///< It runs after these, and fails if one of them does.
    Tasks after;              ///< It runs after these, however they end.
    InlineVector<std::shared_ptr<const void>, 5> holds;  ///< What it uses.

    // The executor's, and final once it is done.
    std::atomic<State> state = State::queued;
    std::uint64_t serial = 0;
    Fence fence;
    std::shared_ptr<Failure> failure;
    bool is_culprit = false;  ///< The failure began with it, on its device.
    std::atomic<RecoveryState> fate = RecoveryState::plain;
    double seconds = 0;  ///< Of a train, as forecast.
    std::chrono::steady_clock::time_point started;
    std::uint64_t commands = 1;
    bool open = false;  ///< A train that can still be joined.

    template <class Used>
    void hold(const std::shared_ptr<Used>& used) {
        if (std::ranges::none_of(holds, [&](const auto& held) { return held == used; }))
            holds.push_back(used);
    }

    [[nodiscard]] bool is_train() const { return role == Role::kernel && watch != Tracking::times; }

    /// Implies that every task that it runs after, and every earlier one of its lane, is done.
    [[nodiscard]] bool done() const { return state == State::done; }
    [[nodiscard]] bool failed() const { return done() && failure != nullptr; }
    /// Of a task that is done: whether it may have changed any memory.
    [[nodiscard]] bool has_run() const { return !failure || fence.position != 0; }
    /// Whether it is done, and nothing more will come of it.
    [[nodiscard]] bool is_settled() const { return done() && fate != RecoveryState::unsettled; }
};

}  // namespace yoke::detail
