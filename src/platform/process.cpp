#include "platform/process.hpp"

#include <cstdlib>

#include "platform/device_description.hpp"
#include "platform/error.hpp"
#include "platform/settings.hpp"
#include "runtime/opening.hpp"
#include "runtime/settings.hpp"
#include "support/fork.hpp"
#include "support/internals.hpp"

namespace yoke::detail::platform {
namespace {

std::shared_ptr<Core> open_runtime() {
    try {
        Options options = with_environment({});
        options.devices.reset();
        options.log_level = options.log_level.value_or(LogLevel::error);
        return Internals::shared_core(Runtime(DeviceDescription::get().devices(), options));
    } catch (const Error& error) {
        throw ApiError(CL_DEVICE_NOT_AVAILABLE, error.what());
    }
}

std::size_t first_open_device(const Core& core) {
    return *std::ranges::find_if(DeviceDescription::get().by_compute(), [&](std::size_t d) {
        return why_closed(*core.backends[d]).empty();
    });
}

void save_records_at_exit() {
    if (is_forked_child()) return;
    Process& process = Process::get();
    process.core->scheduler.drain();
    process.save_records();
}

}  // namespace

Process::Process()
    : core(open_runtime()),
      lead(first_open_device(*core)),
      report(settings().report, core->devices) {
    const auto guard = core->scheduler.lock();
    core->predictor.presume(lead);
    (void)std::atexit(save_records_at_exit);
}

Process& Process::get() {
    static auto* const only = new Process;
    return *only;
}

void Process::save_records() noexcept {
    try {
        if (!core->trace.save()) print_error("the trace (YOKE_TRACE) cannot be written");
        report.save(core->executor.totals());
    } catch (const std::exception& error) {
        print_error(fmt::format("the report (YOKE_REPORT) cannot be written: {}", error.what()));
    }
}

}  // namespace yoke::detail::platform
