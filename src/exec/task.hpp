#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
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

struct Lane;
struct Task;
using TaskPtr = std::shared_ptr<Task>;
using Tasks = InlineVector<TaskPtr, 3>;

/// A device command or a host function, and what it must come after.
///
/// A *batch* is a task of untimed kernel commands, which end and fail as one. More can be appended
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
    /// What has become of its failure. The results of one that was redone are in place after all.
    enum class RecoveryState : std::uint8_t { stands, pending, redone };

    // Set before it is submitted.
    Lane* lane = nullptr;
    Role role = Role::other;
    std::size_t device = 0;    ///< Whose time it takes, unless its role is `other`.
    std::uint64_t amount = 0;  ///< Items or bytes.
    Tracking tracking = Tracking::times;
    bool in_place = false;        ///< A kernel that works on host memory.
    bool replica = false;         ///< It copies data that stays valid elsewhere.
    bool defers_failure = false;  ///< See Executor::defers_failures().
    /// For whoever observes submissions. It is not zero if they can issue the work again.
    std::uint64_t tag = 0;
    std::uint64_t kernel_id = 0;  ///< Tells kernels of one name apart.

    // The same, and dropped once it is done.
    std::variant<std::function<void()>, Command> work;
    std::string_view kernel;  ///< For errors; `holds` keeps it alive.
    Tasks inputs;             ///< It runs after these, and fails if one of them does.
    Tasks after;              ///< It runs after these, however they end.
    InlineVector<std::shared_ptr<const void>, 6> holds;  ///< What it uses.

    // The executor's, and final once it is done.
    std::atomic<State> state = State::queued;
    std::uint64_t serial = 0;
    Fence fence;
    std::shared_ptr<Failure> failure;
    bool is_origin = false;  ///< The failure began with it, on its device.
    std::atomic<RecoveryState> recovery = RecoveryState::stands;
    double seconds = 0;  ///< Of a batch, as forecast.
    std::chrono::steady_clock::time_point started;
    std::uint64_t commands = 1;
    bool open = false;  ///< A batch that can still be appended to.

    [[nodiscard]] bool has_hold_on(const void* used) const {
        return std::any_of(holds.rbegin(), holds.rend(),
                           [&](const auto& held) { return held.get() == used; });
    }
    template <class Used>
    void hold(const std::shared_ptr<Used>& used) {
        if (!has_hold_on(used.get())) holds.push_back(used);
    }

    [[nodiscard]] bool is_batch() const {
        return role == Role::kernel && tracking != Tracking::times;
    }
    /// Implies that every task that it runs after, and every earlier one of its lane, is done.
    [[nodiscard]] bool done() const { return state == State::done; }
    [[nodiscard]] bool failed() const { return done() && failure != nullptr; }
    [[nodiscard]] bool succeeded() const { return done() && failure == nullptr; }
    /// Of a task that is done: whether it may have changed any memory.
    [[nodiscard]] bool has_run() const { return !failure || fence.position != 0; }
    /// Whether it is done, and nothing more will come of it.
    [[nodiscard]] bool is_settled() const { return done() && recovery != RecoveryState::pending; }
};

}  // namespace yoke::detail
