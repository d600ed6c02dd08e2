#pragma once

#include <memory>
#include <utility>

#include <yoke/runtime.hpp>

namespace yoke::detail {

/// The library's way into its public handles.
struct Internals {
    static Device device(std::shared_ptr<const DeviceSource> source) {
        return Device(std::move(source));
    }
    static Devices with_repeats_numbered(const Devices& devices) {
        std::vector<Device> numbered;
        for (Device device : devices) {
            while (std::ranges::find(numbered, device) != numbered.end()) ++device.repeat_;
            numbered.push_back(device);
        }
        return Devices(std::move(numbered));
    }
    static const DeviceSource& source(const Device& device) { return *device.source_; }

    static Core& core(const Runtime& runtime) { return *runtime.core_; }
    static const std::shared_ptr<Core>& shared_core(const Runtime& runtime) {
        return runtime.core_;
    }

    static Event event(std::shared_ptr<Core> core, std::shared_ptr<Job> job) {
        Event event;
        event.core_ = std::move(core);
        event.job_ = std::move(job);
        return event;
    }
    static const std::shared_ptr<Job>& job(const Event& event) { return event.job_; }

    static AnyArray array(std::shared_ptr<ArrayHandle> handle) {
        AnyArray array;
        array.handle_ = std::move(handle);
        return array;
    }
    /// Null for a handle to nothing.
    static const std::shared_ptr<ArrayHandle>& handle(const AnyArray& array) {
        return array.handle_;
    }

    static Program program(std::shared_ptr<Core> core, std::shared_ptr<ProgramState> state) {
        Program program;
        program.core_ = std::move(core);
        program.state_ = std::move(state);
        return program;
    }

    static Kernel kernel(std::shared_ptr<const KernelHandle> handle) {
        Kernel kernel;
        kernel.handle_ = std::move(handle);
        return kernel;
    }

    /// Null for a handle to nothing.
    static const std::shared_ptr<const KernelHandle>& handle(const Kernel& kernel) {
        return kernel.handle_;
    }

    static Kernel bind(const Kernel& kernel, std::span<const Argument> arguments) {
        return kernel.bind_list(arguments);
    }
    static Mapping map(const AnyArray& array, ViewMode mode) { return array.map(mode, 0, to_end); }

    static Argument composite(Composite value) {
        Argument argument(0);
        argument.value_ = std::move(value);
        return argument;
    }
    static const auto& value(const Argument& argument) { return argument.value_; }
    static auto& declaration(auto& argument) { return argument.declaration_; }
    static auto& name(auto& argument) { return argument.name_; }
};

}  // namespace yoke::detail
