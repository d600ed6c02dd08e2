#pragma once

#include <cstddef>
#include <memory>

#include "platform/callbacks.hpp"
#include "platform/report.hpp"
#include "runtime/core.hpp"

namespace yoke::detail::platform {

/// What all of a process's contexts share, so that memory limits and learnt speeds are the
/// process's. It is made with the first context, and never ends: clients release objects late.
struct Process {
    /// Throws if no device can be opened.
    [[nodiscard]] static Process& get();

    /// Brings the report and the trace up to date.
    void save_records() noexcept;

    const std::shared_ptr<Core> core;
    const std::size_t
        lead;  ///< Of the devices that could be opened, the one with the most compute.
    Callbacks callbacks;
    LaunchReport report;

private:
    Process();
};

}  // namespace yoke::detail::platform
