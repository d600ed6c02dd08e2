#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "platform/command.hpp"
#include "platform/host_hazards.hpp"
#include "support/lock.hpp"
#include "support/worker.hpp"

namespace yoke::detail::platform {

struct Process;

/// What every call that enqueues a command is given last.
struct EventArguments {
    cl_uint wait_count = 0;
    const cl_event* waits = nullptr;
    cl_event* event = nullptr;
};

enum class Blocking : std::uint8_t {
    no,
    until_taken,  ///< Until it has read the client's memory. Earlier launches may still be running.
    until_ended,
};

/// Gives the commands of all queues to the core in an order that their wait lists allow, and ends
/// their events. The core orders by data, so commands that share none overlap in any queue.
///
/// Nothing waits for the client while it has the lock, nor for a command. Any thread may use it.
class Timeline {
public:
    /// It is never destroyed.
    [[nodiscard]] static Timeline& get();

    void add_queue(const std::shared_ptr<Queue>& queue);

    // These throw ApiError.

    void enqueue(Queue& queue, QueuedCommand command, const EventArguments& events,
                 Blocking blocking = Blocking::no);
    void finish(Queue& queue);
    void wait(std::span<const EventPtr> events);
    void set_user_event(ClientEvent& event, cl_int status);

    [[nodiscard]] cl_int status(ClientEvent& event);
    void add_callback(ClientEvent& event, const ClientEvent::Callback& callback);

    /// Has the commands that a queue, or any, has now retired as they end.
    void watch(Queue& queue);
    void watch_all();

private:
    explicit Timeline(Process& process) : process_(&process) {}

    // These need the lock.
    void enter(Queue& queue, QueuedCommand&& command, bool was_held);
    void enter_dependants(ClientEvent& event);
    JobPtr retire(Queue& queue, std::uint64_t until);
    JobPtr poll(Queue& queue, std::uint64_t until);
    void end(Queue& queue, QueuedCommand& command);
    void set_status(ClientEvent& event, cl_int status);
    cl_int report_failure(Queue& queue, const std::exception_ptr& error);
    void watch(Queue& queue, std::uint64_t until);
    void await(Queue& queue, std::uint64_t until, Lock& lock);
    void await(ClientEvent& event, Lock& lock);

    Process* process_;
    std::mutex mutex_;  ///< Guards what follows, and all queues and events.
    std::condition_variable user_event_set_;
    std::vector<std::weak_ptr<Queue>> queues_;
    HostHazards hazards_;
    Worker watcher_;  ///< The core's notifier must not wait for the lock, as commands wait for it.
};

/// Throws ApiError with the code `invalid` for a bad list.
[[nodiscard]] std::vector<EventPtr> checked_events(cl_uint count, const cl_event* events,
                                                   cl_int invalid);

}  // namespace yoke::detail::platform
