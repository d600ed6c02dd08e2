#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <mutex>
#include <string>
#include <vector>

#include "device/backend.hpp"
#include "device/opencl/api.hpp"
#include "device/opencl/profiling_clock.hpp"
#include "device/opencl/quirks.hpp"
#include "support/submit_ring.hpp"

namespace yoke::detail::opencl {

using Events = std::vector<cl::Event>;

/// One of a backend's in-order queues, which numbers its commands from 1. Any thread may use it.
///
/// An event costs as much as a launch, so a command has one only if it is tracked. Of any other,
/// the end and the outcome are those of the next *mark*: an event, or a call that blocked.
///
/// Profiling slows even untracked transfers. So where the driver allows, a run of brief
/// commands goes to a plain twin of the OpenCL queue. Some drivers need a third for images; see
/// Quirks::image_transfer_device. Only one of the twins has work at a time.
class Queue {
public:
    /// What enqueuing a command takes. The pointers may be null.
    struct Target {
        const cl::CommandQueue& queue;
        const Events* after;
        cl::Event* event;
    };

    using EnqueueRun = std::function<void(const Target&, const Run&)>;

    /// It refers to its first five arguments.
    Queue(const cl::Context& context, const cl::Device& device, const std::string& name,
          const Quirks& quirks, ProfilingClock& clock, EnqueueRun enqueue_run);

    // One thread at a time may call these two: the submitter.

    /// Calls `enqueue(Target)`, and gives the command's position.
    template <class Enqueue>
    std::uint64_t submit(Events& after, Tracking tracking, bool moves_image, Enqueue enqueue) {
        const std::lock_guard lock(submit_mutex_);
        if (quirks_->driver.synchronous) tracking = Tracking::times;
        const Twin which = choose_twin(after, tracking, moves_image);
        cl::Event event;
        if (tracking == Tracking::times) last_timed_ = std::chrono::steady_clock::now();
        enqueue(Target{twin(which), after.empty() ? nullptr : &after,
                       tracking < Tracking::end ? nullptr : &event});
        return enqueued(which, std::move(event), tracking);
    }

    /// In a burst of brief commands, has another thread enqueue this one, so that the submitter's
    /// own work adds nothing to the driver's. Gives its position, or 0 if it must be submitted
    /// instead.
    std::uint64_t push(const Run& run);

    /// An event that ends no sooner than the command does. Null if that is known to have ended.
    [[nodiscard]] cl::Event event_after(std::uint64_t position);

    // As Backend's.
    void flush(std::uint64_t position);
    bool poll(std::uint64_t position);
    void wait(std::uint64_t position);
    Timing collect(std::uint64_t position);

    /// The twin that has profiling.
    [[nodiscard]] cl_command_queue raw();

private:
    static constexpr std::uint64_t no_position = std::numeric_limits<std::uint64_t>::max();

    enum class Twin : std::uint8_t { profiled, plain, for_images };

    struct Mark {
        std::uint64_t position = 0;
        cl::Event event{};  ///< Null once the outcome is known.
        cl_int status = CL_COMPLETE;
        bool timed = false;
        ProfilingClock::HostTimes host_times{};
        Timing timing{};
    };

    // These need `submit_mutex_`.
    const cl::CommandQueue& twin(Twin which);
    [[nodiscard]] const cl::CommandQueue& current_twin() const {
        return twins_[static_cast<std::size_t>(current_)];
    }
    Twin choose_twin(Events& after, Tracking tracking, bool moves_image);
    std::uint64_t enqueued(Twin which, cl::Event event, Tracking tracking);
    [[nodiscard]] bool ends_soon() const;
    void enqueue_from_ring(const Run& run);
    void mark_last();
    void finish(std::uint64_t position);

    [[nodiscard]] bool is_ring_busy() const;
    void resolve_ended_marks();
    void add(Mark mark);
    /// The first at or after the position, or else one at position 0.
    [[nodiscard]] Mark mark_for(std::uint64_t position);
    void note_end(std::uint64_t position);
    void resolve(Mark& mark);

    const cl::Context* context_;
    const cl::Device* device_;
    const std::string* name_;
    const Quirks* quirks_;
    ProfilingClock* clock_;

    EnqueueRun enqueue_run_;
    std::uint64_t accepted_ = 0;  ///< The submitter's: the last position that it was given.
    std::uint64_t streak_ = 0;    ///< The same: commands in a row that the plain twin has had.

    std::mutex submit_mutex_;  ///< Guards what follows. A wait for a brief command holds it.
    std::array<cl::CommandQueue, 3> twins_;
    Twin current_ = Twin::profiled;  ///< It had the latest command.
    std::uint64_t submitted_ = 0;
    ProfilingClock::Time last_timed_;  ///< When the latest timed command was submitted.

    std::atomic<std::uint64_t> ended_ = 0;  ///< As far as is known.
    std::atomic<std::uint64_t> last_mark_ = 0;
    std::atomic<std::uint64_t> last_pushed_ = 0;
    std::atomic<std::uint64_t> ring_reached_ = 0;
    std::atomic<std::uint64_t> next_wanted_mark_ = no_position;
    std::mutex marks_mutex_;                   ///< Guards the next three.
    std::vector<std::uint64_t> wanted_marks_;  ///< Of the ring's thread, as it gets there.
    ProfilingClock::Time free_since_;          ///< See ProfilingClock::read().
    std::deque<Mark> marks_;
    SubmitRing<Run> ring_;  ///< Last, so that its thread ends first.
};

}  // namespace yoke::detail::opencl
