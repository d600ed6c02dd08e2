#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <yoke/yoke.hpp>

#include "device/backend.hpp"

namespace yoke::test {

/// Observes a real device, and changes how it behaves. Set it up before making a runtime.
struct Spy {
    /// Changes what the runtime is told.
    std::function<void(DeviceInfo&, detail::DriverTraits&)> disguise;
    /// Sees each command before the device does, and may throw or block.
    std::function<void(const detail::Command&)> before_submit;
    /// Says whether a command that the device ran is to be reported as failed.
    std::function<bool(const detail::Command&)> fails_late;
    /// Sees each source before it is built, and may throw or block.
    std::function<void(std::string_view)> before_build;
    bool misleads = true;  ///< See spied().
    std::atomic<bool> refuse_allocations = false;
    /// If it is not zero, an allocation that would take the sum past it is refused.
    std::atomic<std::uint64_t> max_allocated_bytes = 0;
    /// While it is set, no command is seen to end.
    std::atomic<bool> seems_busy = false;
    /// If set, what every command is said to have taken, so that no test depends on a clock.
    std::atomic<double> seconds = 0;

    std::atomic<int> builds = 0;
    std::atomic<int> loads = 0;
    std::atomic<int> allocations = 0;
    std::atomic<int> waiters = 0;  ///< The threads that are waiting for a command now.
    std::atomic<int> live_buffers = 0;
    std::atomic<std::uint64_t> allocated_bytes = 0;  ///< Now.
    std::atomic<std::uint64_t> pinned_bytes = 0;     ///< Now.
    std::atomic<std::uint64_t> peak_bytes = 0;       ///< Of the two together.
    std::atomic<std::uint64_t> largest_buffer = 0;
    std::atomic<int> tracked = 0;             ///< Commands that were given an event.
    std::atomic<unsigned> kernel_queues = 0;  ///< A bit for each queue that has had a kernel.
};

/// `device` under a spy. Where the device allows it, fresh buffers are full of poison, and
/// uploads read their bytes as early as a driver may. The test fails if a buffer is released
/// before a kernel that uses it is known to have ended.
[[nodiscard]] Device spied(const Device& device,
                           std::shared_ptr<Spy> spy = std::make_shared<Spy>());

/// What the next two choose from: all that the machine has, unless main() puts others here.
[[nodiscard]] Devices& devices_under_test();

/// The first of those with the most compute units.
[[nodiscard]] Device strongest();

/// So many devices with memory of their own, taken in turn.
[[nodiscard]] Devices some_devices(std::size_t count);

/// The machine's fastest CPU device, which can work in place.
[[nodiscard]] Device cpu();

/// A runtime on one device for each share, each with its own copies of arrays.
[[nodiscard]] Runtime separate(const std::vector<double>& shares);

/// The same, with the shares left to the balancer.
[[nodiscard]] Runtime balanced(std::size_t devices, bool zero_copy = false);

/// Kernels that many tests use; see kernels.cl.
[[nodiscard]] Program common_kernels(const Runtime& runtime);

template <class T>
std::vector<T> iota(std::size_t count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// One figure of each device.
[[nodiscard]] std::vector<std::uint64_t> each(const Report& report,
                                              std::uint64_t DeviceReport::*figure);
[[nodiscard]] std::uint64_t total(const Report& report, std::uint64_t DeviceReport::*figure);

/// Whether another thread makes a condition hold. The minute that it has only ends a test that
/// fails.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

/// Matches a function that throws an `E` whose message has all these parts.
template <class E = ArgumentError, class... Parts>
auto refuses(const Parts&... parts) {
    return testing::ThrowsMessage<E>(testing::AllOf(testing::_, testing::HasSubstr(parts)...));
}

}  // namespace yoke::test
