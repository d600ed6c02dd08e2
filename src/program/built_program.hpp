#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/compiler.hpp"
#include "program/device_texts.hpp"
#include "program/program_scan.hpp"

namespace yoke::detail {

/// The build of a program on the device that matters most, which another thread may still be
/// making.
struct LeadBuild {
    std::size_t device = 0;
    std::shared_future<std::shared_ptr<const Build>> build;
};

/// A program, as each device's compiler has taken it. Any thread may use it.
///
/// Where the cache has a device's record of the program, and a build there would hold up the other
/// devices, that build waits until a launch needs it.
class BuiltProgram {
public:
    /// Throws BuildError, with each log, or else DeviceError, if it builds on no device. An opaque
    /// source needs a lead, and runs only there.
    BuiltProgram(std::shared_ptr<DeviceTexts> texts, const Compiler& compiler,
                 BuildKind kind = BuildKind::original,
                 std::optional<LeadBuild> lead = std::nullopt);
    BuiltProgram(Source source, const std::vector<std::shared_ptr<Backend>>& backends,
                 const Compiler& compiler, BuildKind kind = BuildKind::original);

    [[nodiscard]] const Source& source() const { return texts_->source(); }
    [[nodiscard]] DeviceTexts& texts() const { return *texts_; }
    [[nodiscard]] ProgramScan& scan() { return scan_; }
    [[nodiscard]] const Compiler& compiler() const { return *compiler_; }
    /// Whether the devices that built it have more than one compiler between them.
    [[nodiscard]] bool has_unlike_devices() const;
    /// Whether it may compute more exactly with doubles, so that devices that have them come first.
    [[nodiscard]] bool prefers_doubles() const { return prefers_doubles_; }
    /// The device for a program that can run on only one.
    [[nodiscard]] std::size_t home_device() const;
    /// See Program::warnings().
    [[nodiscard]] std::string warnings() const;
    [[nodiscard]] std::vector<std::string> kernel_names() const;
    /// Of each kernel, from the first device that has it.
    [[nodiscard]] Signatures signatures() const;

    /// Throws ArgumentError unless some device has the kernel with a signature that yoke takes, and
    /// it enqueues no kernels there. Where devices differ, it is the signature that is the most
    /// exact.
    [[nodiscard]] const std::vector<Parameter>& parameters(std::string_view kernel) const;

    /// By device: why the kernel can never run there, or empty. Throws as parameters() does.
    [[nodiscard]] std::vector<std::string> exclusions(std::string_view kernel) const;

    /// By device: whether it has no exclusion.
    [[nodiscard]] std::vector<bool> usable_devices(std::string_view kernel) const;

    /// The limits of the kernel as it was written, on a device that it is not excluded from. To run
    /// it, take the id from a Build.
    [[nodiscard]] const BuiltKernel& original(std::size_t device, std::string_view kernel) const;

    /// The build of the text as it was written. Null if it is deferred.
    [[nodiscard]] std::shared_ptr<const Build> find_original(std::size_t device) const {
        const OnDevice& there = devices_[device];
        return there.is_built.load(std::memory_order_acquire) ? there.build : nullptr;
    }
    /// Builds it if need be. Throws BuildError or DeviceError.
    std::shared_ptr<const Build> build_original(std::size_t device);

private:
    struct OnDevice {
        std::shared_ptr<const BuildRecord> record;  ///< Null if the program does not build there.
        std::string failure;
        bool enqueues = false;  ///< The code that was compiled calls `enqueue_kernel`.

        std::mutex building;
        std::atomic<bool> is_built = false;
        std::shared_ptr<const Build> build;  ///< It does not change once `is_built` is set.
    };

    void build_on_all_devices();
    [[nodiscard]] Source source_for_others() const;
    void build_or_find_record(std::size_t device);
    [[nodiscard]] bool may_defer_build(std::size_t device) const;
    void refuse_fatal_assembly(std::size_t device);
    [[nodiscard]] bool compiles_a_call_to_enqueue(std::size_t device) const;
    [[nodiscard]] std::string refusal(std::size_t device, std::string_view kernel) const;
    [[nodiscard]] std::size_t reference_device(std::string_view kernel) const;
    [[nodiscard]] const DeviceInfo& info(std::size_t device) const {
        return texts_->backends()[device]->info();
    }

    std::shared_ptr<DeviceTexts> texts_;
    ProgramScan scan_;
    bool prefers_doubles_;
    const Compiler* compiler_;
    BuildKind kind_;
    std::optional<LeadBuild> lead_;
    std::vector<OnDevice> devices_;
    std::vector<std::size_t> built_;  ///< The devices that have a record.
};

}  // namespace yoke::detail
