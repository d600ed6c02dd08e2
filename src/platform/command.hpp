#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include <yoke/detail/inline_vector.hpp>

#include "platform/context.hpp"
#include "platform/host_hazards.hpp"
#include "runtime/array_commands.hpp"

namespace yoke::detail::platform {

class Queue;
struct QueuedCommand;

struct HeldCommand {
    std::shared_ptr<Queue> queue;
    std::list<QueuedCommand>::iterator place;
};

/// Nanoseconds on the host's steady clock.
[[nodiscard]] inline cl_ulong profiling_time(
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now()) {
    return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

/// A command's, or the user's. The Timeline's lock guards all that can change.
class ClientEvent final : public ObjectOf<ClientEvent, cl_event, Kind::event> {
public:
    struct Callback {
        cl_int status;
        void(CL_CALLBACK* function)(cl_event, cl_int, void*);
        void* user_data;
    };

    struct Times {
        cl_ulong queued = 0;
        cl_ulong submitted = 0;
        cl_ulong start = 0;
        cl_ulong end = 0;
    };

    ClientEvent(std::shared_ptr<Context> context, std::shared_ptr<Queue> of,
                cl_command_type command)
        : ObjectOf(std::move(context)),
          queue(std::move(of)),
          type(command),
          status(queue ? CL_QUEUED : CL_SUBMITTED) {}

    [[nodiscard]] bool has_ended() const { return status <= CL_COMPLETE; }
    /// Whether it will end with no more help from the client.
    [[nodiscard]] bool has_entered() const { return position != 0 || has_ended(); }

    const std::shared_ptr<Queue> queue;  ///< Null for a user event.
    const cl_command_type type;
    cl_int status;
    cl_int outcome = CL_COMPLETE;  ///< The error that it will end with, if that is known.
    std::uint64_t position = 0;    ///< Among its queue's commands that have entered, from 1.
    Times times;
    std::vector<Callback> callbacks;      ///< That are yet to be called.
    std::vector<HeldCommand> dependants;  ///< Until it has entered.
};

using EventPtr = std::shared_ptr<ClientEvent>;

/// A command of a queue. It is *held* until all that it waits for has entered the core, and its
/// user events are set. Then it *enters* the core, and is *retired* once it has ended.
struct QueuedCommand {
    cl_command_type type = 0;
    /// Hands it to the core, to follow the given jobs. A marker or a barrier has none.
    std::function<JobPtr(Jobs)> enter{};
    std::vector<HostAccess> host{};
    /// Its memory objects. Once it has entered, the core holds their arrays.
    InlineVector<std::shared_ptr<Object>, 4> holds{};
    bool holds_until_retired = false;  ///< One of them lies on the client's memory.

    std::vector<EventPtr> waits{};
    EventPtr event{};  ///< Null unless somebody wants it.
    JobPtr job{};
    cl_int outcome = CL_COMPLETE;

    // While it is held.
    std::size_t unentered_waits = 0;
    bool is_behind_barrier = false;  ///< One before it in its queue is held.
    bool is_ready = false;           ///< It is about to enter.
};

/// The Timeline's lock guards all that can change.
class Queue final : public ObjectOf<Queue, cl_command_queue, Kind::queue> {
public:
    Queue(std::shared_ptr<Context> context, cl_command_queue_properties given)
        : ObjectOf(std::move(context)), properties(given) {}

    [[nodiscard]] bool is_in_order() const {
        return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    }
    [[nodiscard]] bool is_profiled() const { return (properties & CL_QUEUE_PROFILING_ENABLE) != 0; }
    /// Of the last command that has entered.
    [[nodiscard]] std::uint64_t last_position() const { return retired + entered.size(); }

    const cl_command_queue_properties properties;
    std::list<QueuedCommand> held;
    std::size_t held_barriers = 0;
    std::deque<QueuedCommand> entered;  ///< They are retired in this order, in any kind of queue.
    std::uint64_t retired = 0;
    /// The position of the last whose end the client could notice.
    std::uint64_t last_visible = 0;
    std::weak_ptr<Job> last_job;
    std::uint64_t last_watched = 0;  ///< Those up to here are retired with no call from the client.
    bool is_watched = false;
    cl_int untold_failure = CL_SUCCESS;
    cl_ulong last_end_time = 0;

private:
    void on_last_release() override;
};

}  // namespace yoke::detail::platform
