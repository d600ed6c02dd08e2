#include "device/opencl/queue.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <yoke/error.hpp>

namespace yoke::detail::opencl {
namespace {

/// With no more untracked commands than this ahead, a blocking call waits for little but its own.
constexpr std::uint64_t few_commands = 64;
/// A shorter run of commands is over before a thread could wake for it.
constexpr std::uint64_t min_burst = 8;
constexpr std::uint64_t commands_per_poll = 128;
/// Well under the time that the ring's thread takes for so many.
constexpr std::chrono::microseconds ring_wait{200};

bool has_ended(const cl::Event& event) {
    cl_int status = CL_COMPLETE;
    event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
    return status <= CL_COMPLETE;
}

}  // namespace

Queue::Queue(const cl::Context& context, const cl::Device& device, const std::string& name,
             const Quirks& quirks, ProfilingClock& clock, EnqueueRun enqueue_run)
    : context_(&context),
      device_(&device),
      name_(&name),
      quirks_(&quirks),
      clock_(&clock),
      enqueue_run_(std::move(enqueue_run)),
      ring_(submit_mutex_, [this](const Run& run) { enqueue_from_ring(run); }) {}

const cl::CommandQueue& Queue::twin(Twin which) {
    cl::CommandQueue& queue = twins_[static_cast<std::size_t>(which)];
    if (queue() == nullptr) {
        cl_int code = CL_SUCCESS;
        queue = cl::CommandQueue(
            *context_, which == Twin::for_images ? quirks_->image_transfer_device : *device_,
            which == Twin::plain ? 0 : CL_QUEUE_PROFILING_ENABLE, &code);
        check(code, "clCreateCommandQueue", *name_);
    }
    return queue;
}

cl_command_queue Queue::raw() {
    const std::lock_guard lock(submit_mutex_);
    return twin(Twin::profiled)();
}

Queue::Twin Queue::choose_twin(Events& after, Tracking tracking, bool moves_image) {
    ring_.catch_up();
    const bool plain = quirks_->starts_without_flush && tracking == Tracking::none_short;
    Twin which = plain ? Twin::plain : Twin::profiled;
    if (moves_image && quirks_->image_transfer_device() != nullptr) which = Twin::for_images;
    if (which != current_ && ended_ < submitted_) {
        mark_last();
        const Mark last = mark_for(submitted_);
        if (last.event() != nullptr) after.push_back(last.event);
    }
    return which;
}

std::uint64_t Queue::enqueued(Twin which, cl::Event event, Tracking tracking) {
    current_ = which;
    // The command is in the queue whatever this says, and a failure will show in its mark.
    if (tracking != Tracking::none_short || !quirks_->starts_without_flush) current_twin().flush();
    accepted_ = ++submitted_;
    streak_ = current_ == Twin::plain ? streak_ + 1 : 0;
    if (tracking < Tracking::end) return submitted_;
    Mark mark{
        .position = submitted_, .event = std::move(event), .timed = tracking == Tracking::times};
    if (mark.timed) mark.host_times = clock_->follow(mark.event, last_timed_);
    if (quirks_->driver.synchronous) {
        const std::lock_guard lock(marks_mutex_);
        resolve(mark);
    }
    add(std::move(mark));
    return submitted_;
}

bool Queue::ends_soon() const {
    return current_ == Twin::plain && submitted_ - ended_ <= few_commands;
}

std::uint64_t Queue::push(const Run& run) {
    if (!quirks_->enqueues_slowly || std::min(streak_, accepted_ - ended_) < min_burst ||
        !ring_.is_awake())
        return 0;
    ring_.push(run);
    return last_pushed_ = ++accepted_;
}

void Queue::enqueue_from_ring(const Run& run) {
    try {
        enqueue_run_({twin(Twin::plain), nullptr, nullptr}, run);
    } catch (const DeviceError& error) {
        finish(submitted_);
        add({.position = submitted_ + 1, .status = error.code()});
    }
    ring_reached_ = ++submitted_;
    if (submitted_ % commands_per_poll == 0) resolve_ended_marks();
    if (next_wanted_mark_ > submitted_) return;
    {
        const std::lock_guard lock(marks_mutex_);
        std::erase_if(wanted_marks_, [&](std::uint64_t wanted) { return wanted <= submitted_; });
        next_wanted_mark_ = wanted_marks_.empty() ? no_position : wanted_marks_.front();
    }
    mark_last();
}

/// Waiting for the ring's thread would leave the driver idle while the two threads wake each other.
void Queue::flush(std::uint64_t position) {
    if (const std::uint64_t pushed = last_pushed_; position <= pushed && ring_reached_ < pushed) {
        const std::lock_guard lock(marks_mutex_);
        if (wanted_marks_.empty() || wanted_marks_.back() < position)
            wanted_marks_.push_back(pushed);
        next_wanted_mark_ = wanted_marks_.front();
        if (ring_reached_ < wanted_marks_.back()) return;
    }
    (void)event_after(position);
}

/// Threads that contend for NVIDIA's driver slow each other down. So while the ring's thread has
/// much to do, it alone asks what has ended.
bool Queue::is_ring_busy() const {
    return ring_reached_ + commands_per_poll < last_pushed_;
}

void Queue::resolve_ended_marks() {
    const std::lock_guard lock(marks_mutex_);
    for (Mark& mark : marks_) {
        if (mark.event() == nullptr) continue;
        if (!has_ended(mark.event)) return;
        resolve(mark);
        note_end(mark.position);
    }
}

void Queue::finish(std::uint64_t position) {
    const cl_int code = current_twin().finish();
    if (ended_ < position && mark_for(position).position == 0) {
        add({.position = position, .status = code});
    }
    note_end(position);
}

void Queue::mark_last() {
    if (ended_ == submitted_ || mark_for(submitted_).position != 0) return;
    const cl::CommandQueue& queue = current_twin();
    cl::Event event;
    if (queue.enqueueMarkerWithWaitList(nullptr, &event) != CL_SUCCESS) return finish(submitted_);
    queue.flush();
    add({.position = submitted_, .event = std::move(event)});
}

void Queue::add(Mark mark) {
    const std::lock_guard lock(marks_mutex_);
    last_mark_.store(mark.position, std::memory_order_release);
    if (mark.event() == nullptr) note_end(mark.position);
    marks_.push_back(std::move(mark));
}

Queue::Mark Queue::mark_for(std::uint64_t position) {
    if (position > last_mark_) return {};
    const std::lock_guard lock(marks_mutex_);
    const auto found = std::ranges::lower_bound(marks_, position, {}, &Mark::position);
    return found != marks_.end() ? *found : Mark{};
}

void Queue::note_end(std::uint64_t position) {
    std::uint64_t known = ended_;
    while (known < position && !ended_.compare_exchange_weak(known, position)) continue;
}

cl::Event Queue::event_after(std::uint64_t position) {
    if (position <= ended_) return {};
    if (const Mark mark = mark_for(position); mark.position != 0) return mark.event;
    const std::lock_guard lock(submit_mutex_);
    ring_.catch_up();
    mark_last();
    return position <= ended_ ? cl::Event() : mark_for(position).event;
}

bool Queue::poll(std::uint64_t position) {
    if (position <= ended_) return true;
    if (is_ring_busy()) return false;
    const Mark mark = mark_for(position);
    if (mark.event() != nullptr && has_ended(mark.event)) note_end(mark.position);
    return position <= ended_;
}

void Queue::wait(std::uint64_t position) {
    while (position > ended_ && is_ring_busy()) std::this_thread::sleep_for(ring_wait);
    if (position <= ended_) return;
    if (mark_for(position).position == 0) {
        const std::lock_guard lock(submit_mutex_);
        ring_.catch_up();
        if (ends_soon() && ended_ < position) finish(submitted_);
    }
    // Drivers differ in what this returns after a failure; collect() asks the event itself.
    if (const cl::Event event = event_after(position); event() != nullptr) event.wait();
    note_end(position);
}

void Queue::resolve(Mark& mark) {
    if (mark.event() == nullptr) return;
    const cl::Event event = std::exchange(mark.event, {});
    cl_int code = event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &mark.status);
    if (code == CL_SUCCESS && mark.status > CL_COMPLETE) {
        // An event may be marked complete a little after one that waited for it.
        event.wait();
        code = event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &mark.status);
    }
    if (code != CL_SUCCESS) mark.status = code;
    if (mark.timed && mark.status == CL_COMPLETE)
        mark.timing = clock_->read(event, mark.host_times, free_since_);
}

Timing Queue::collect(std::uint64_t position) {
    const std::lock_guard lock(marks_mutex_);
    cl_int status = CL_COMPLETE;
    Timing timing;
    for (std::uint64_t reached = 0; reached < position && !marks_.empty();) {
        Mark& mark = marks_.front();
        resolve(mark);
        reached = mark.position;
        note_end(reached);
        if (status == CL_COMPLETE) status = mark.status;
        if (reached == position) timing = mark.timing;
        if (reached <= position) marks_.pop_front();
    }
    check(status, "a queued command", *name_);
    return timing;
}

}  // namespace yoke::detail::opencl
