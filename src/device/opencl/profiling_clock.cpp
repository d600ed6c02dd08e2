#include "device/opencl/profiling_clock.hpp"

#include <algorithm>

namespace yoke::detail::opencl {
namespace {

using EndTime = std::shared_ptr<std::atomic<ProfilingClock::Time>>;

/// One reading cannot show that a clock moves.
constexpr int readings_to_trust = 2;
/// No device runs a command faster.
constexpr double min_command_seconds = 50e-9;

void CL_CALLBACK note_end_time(cl_event /*event*/, cl_int /*status*/, void* data) {
    const std::unique_ptr<EndTime> ended(static_cast<EndTime*>(data));
    (*ended)->store(std::chrono::steady_clock::now());
}

double seconds_between(cl_ulong from, cl_ulong to) {
    return from != 0 && to > from ? static_cast<double>(to - from) * 1e-9 : 0;
}

double seconds_between(ProfilingClock::Time from, ProfilingClock::Time to) {
    return std::max(0.0, std::chrono::duration<double>(to - from).count());
}

}  // namespace

ProfilingClock::ProfilingClock(const cl::Device& device)
    : is_suspect_(device.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>() == 0) {}

bool ProfilingClock::is_trusted() const {
    return good_readings_.load(std::memory_order_relaxed) >= readings_to_trust;
}

ProfilingClock::HostTimes ProfilingClock::follow(cl::Event& event, Time submitted) const {
    if (is_trusted() || !is_suspect_) return {submitted};
    const auto ended = std::make_shared<std::atomic<Time>>(Time::max());
    auto* const for_callback = new EndTime(ended);
    if (event.setCallback(CL_COMPLETE, note_end_time, for_callback) != CL_SUCCESS)
        delete for_callback;
    return {submitted, ended};
}

Timing ProfilingClock::read(const cl::Event& event, const HostTimes& host, Time& queue_free) {
    const auto time_of = [&](cl_profiling_info what) {
        cl_ulong time = 0;
        event.getProfilingInfo(what, &time);
        return time;
    };
    const cl_ulong start = time_of(CL_PROFILING_COMMAND_START);
    const Timing own{seconds_between(time_of(CL_PROFILING_COMMAND_QUEUED), start),
                     seconds_between(start, time_of(CL_PROFILING_COMMAND_END))};
    if (is_trusted()) return own;

    // Without a callback, all that the host knows is that the command has ended by now.
    const Time now = std::chrono::steady_clock::now();
    const Time end = host.ended ? std::min(host.ended->load(), now) : now;
    const Time begin = std::max(host.submitted, queue_free);
    if (host.ended) queue_free = end;
    if (last_start_.exchange(start) != start && own.seconds >= min_command_seconds &&
        own.seconds <= 2 * seconds_between(host.submitted, now)) {
        ++good_readings_;
        return own;
    }
    is_suspect_ = true;
    return {seconds_between(host.submitted, begin), seconds_between(begin, end)};
}

}  // namespace yoke::detail::opencl
