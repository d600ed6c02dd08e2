#include <yoke/runtime.hpp>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "api/device_selection.hpp"
#include "prepare/kernel_state.hpp"
#include "program/source.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/arrays.hpp"
#include "runtime/exit_drain.hpp"
#include "runtime/reporting.hpp"
#include "runtime/settings.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace {

using detail::Core;
using detail::Internals;

Program build(const std::shared_ptr<Core>& core, const detail::Source& source) {
    const detail::ApiScope scope;
    auto state = detail::make_fork_safe<detail::ProgramState>(
        source, core->backends, core->compiler, core->analyser_client);
    detail::drain_first_at_exit();
    return Internals::program(core, std::move(state));
}

}  // namespace

std::string_view version() {
    return YOKE_VERSION;
}

Runtime::Runtime(const Options& options) {
    const detail::ApiScope scope;
    const Options complete = detail::with_environment(options);
    core_ = detail::make_fork_safe<Core>(detail::selected_devices(complete), complete);
    detail::drain_at_exit(core_);
}

Runtime::Runtime(const Devices& devices, const Options& options) {
    const detail::ApiScope scope;
    if (devices.empty()) throw ArgumentError("a runtime needs a device, but the list is empty");
    core_ =
        detail::make_fork_safe<Core>(options.devices ? devices.select(*options.devices) : devices,
                                     detail::with_environment(options));
    detail::drain_at_exit(core_);
}

const Devices& Runtime::devices() const {
    return core_->devices;
}

Program Runtime::compile(std::string_view source, const BuildOptions& options) const {
    return build(core_, detail::source_from_text(source, options));
}

Program Runtime::compile_file(const std::filesystem::path& path,
                              const BuildOptions& options) const {
    return build(core_, detail::source_from_file(path, options));
}

std::string Program::warnings() const {
    if (!state_) throw ArgumentError("this Program is a handle to nothing; Runtime makes programs");
    return state_->built().warnings();
}

AnyArray Runtime::array(ElementType type, Count count) const {
    return detail::handle_to(core_, detail::make_array(*core_, type, count));
}

AnyArray Runtime::copy_memory(const detail::HostMemory& memory) const {
    const detail::ApiScope scope;
    const std::span values(static_cast<const std::byte*>(memory.data),
                           detail::array_bytes(memory.type, memory.count));
    detail::ArrayPtr array = detail::make_array(*core_, memory.type, memory.count);
    detail::initialise(*core_, array, values);
    return detail::handle_to(core_, std::move(array));
}

AnyArray Runtime::wrap_memory(const detail::HostMemory& memory) const {
    const detail::ApiScope scope;
    return detail::handle_to(core_, detail::make_wrap(*core_, memory.type, memory));
}

void Runtime::flush() const {
    const detail::ApiScope scope;
    core_->executor.flush();
}

std::size_t Runtime::pending() const {
    const detail::ApiScope scope;
    return core_->scheduler.pending();
}

void Runtime::wait() const {
    const detail::ApiScope scope;
    core_->scheduler.drain();
    while (core_->notifier.drain()) core_->scheduler.drain();
    if (!core_->trace.save())
        core_->log(LogLevel::error, "the trace (YOKE_TRACE) cannot be written");
    core_->executor.raise_unseen();
}

Report Runtime::report() const {
    const detail::ApiScope scope;
    core_->scheduler.drain();
    std::vector<DeviceReport> totals = core_->executor.totals();
    detail::JobPtr latest;
    {
        const auto guard = core_->scheduler.lock();
        core_->health.add_to(totals);
        latest = core_->launcher.latest();
    }
    Report words = latest ? latest->describe() : Report();
    words.kernel.clear();
    return detail::with_figures(std::move(words), core_->devices, std::move(totals));
}

}  // namespace yoke
