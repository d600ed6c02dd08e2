#include <yoke/runtime.hpp>

#include <cstring>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/kernel_state.hpp"
#include "program/source.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/array_handle.hpp"
#include "runtime/exit_drain.hpp"
#include "runtime/settings.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace {

using detail::ArrayState;
using detail::Core;
using detail::Internals;

/// A line for each, which says why.
std::string describe_skipped() {
    std::string lines;
    for (const auto& [name, reason] : Devices::skipped())
        lines += fmt::format("\nSkipped {}: {}", name, reason);
    return lines;
}

Devices selected_devices(const Options& options) {
    Devices all = Devices::all();
    if (all.empty()) throw Error("no OpenCL device was found" + describe_skipped());
    try {
        return options.devices ? all.select(*options.devices) : all;
    } catch (const ArgumentError& error) {
        throw ArgumentError(error.what() + describe_skipped());
    }
}

Program build(const std::shared_ptr<Core>& core, const detail::Source& source) {
    const detail::ApiScope scope;
    auto state = detail::make_fork_safe<detail::ProgramState>(
        source, core->backends, core->compiler, core->analyser_client);
    detail::drain_first_at_exit();
    return Internals::program(core, std::move(state));
}

AnyArray handle_to(const std::shared_ptr<Core>& core, detail::ArrayPtr state) {
    return Internals::array(detail::make_fork_safe<detail::ArrayHandle>(core, std::move(state)));
}

}  // namespace

std::string_view version() {
    return YOKE_VERSION;
}

Runtime::Runtime(const Options& options) {
    const detail::ApiScope scope;
    const Options complete = detail::with_environment(options);
    core_ = detail::make_fork_safe<Core>(selected_devices(complete), complete);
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
    return handle_to(core_, std::make_shared<ArrayState>(type, detail::array_bytes(type, count),
                                                         core_->devices.size()));
}

AnyArray Runtime::copy_memory(const detail::HostMemory& memory) const {
    AnyArray copy = array(memory.type, memory.count);
    const auto bytes = copy.overwrite_bytes();
    if (!bytes.empty()) std::memcpy(bytes.data(), memory.data, bytes.size());
    return copy;
}

AnyArray Runtime::wrap_memory(const detail::HostMemory& memory) const {
    const detail::ApiScope scope;
    const std::span bytes(static_cast<std::byte*>(memory.data), memory.count * memory.type.size);
    auto state = std::make_shared<ArrayState>(memory.type, bytes, ArrayState::Kind::wrapped,
                                              memory.read_only, core_->devices.size());
    {
        const detail::Lock lock(core_->mutex);
        if (core_->wraps.overlapping(bytes)) {
            throw ArgumentError(
                "this memory overlaps memory that is already wrapped; use that array, or release "
                "it "
                "first");
        }
        core_->wraps.add(state);
    }
    return handle_to(core_, std::move(state));
}

void Runtime::flush() const {
    const detail::ApiScope scope;
    core_->executor.flush();
}

std::size_t Runtime::pending() const {
    const detail::ApiScope scope;
    flush();
    core_->executor.poll();
    core_->recover();
    const detail::Lock lock(core_->mutex);
    core_->backlog.sweep();
    return core_->backlog.operations();
}

void Runtime::wait() const {
    const detail::ApiScope scope;
    core_->drain();
    while (core_->notifier.drain()) core_->drain();
    if (!core_->trace.save())
        core_->log(LogLevel::error, "the trace (YOKE_TRACE) cannot be written");
    core_->executor.raise_unseen();
}

Report Runtime::report() const {
    const detail::ApiScope scope;
    core_->drain();
    const detail::Lock lock(core_->mutex);
    std::vector<DeviceReport> totals = core_->executor.totals();
    core_->health.add_to(totals);
    Report report = core_->report(core_->latest.get(), std::move(totals));
    report.kernel.clear();
    return report;
}

}  // namespace yoke
