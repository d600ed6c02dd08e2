#pragma once

#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "infer/analysis.hpp"
#include "infer/launch_bounds.hpp"
#include "prepare/geometry_cache.hpp"
#include "prepare/split_cache.hpp"
#include "program/kernel_builds.hpp"
#include "program/kernel_features.hpp"
#include "program/semantics.hpp"

namespace yoke::detail {

class FoldCache;
class KernelSpeeds;

/// What a kernel asks of the devices that run it.
struct Requirements {
    std::vector<Semantics> semantics;  ///< By device. Only those that agree share a launch.
    /// Of host memory that it works on in place. A device gives no more than to its buffers.
    std::size_t alignment = 1;
    std::uint64_t private_bytes = 0;  ///< For each item.
};

/// What any launch at all may do through a pointer parameter.
struct ParameterAccess {
    bool touches = false;
    bool writes = false;
    /// For errors about an array that it has written: "argument 'y' of kernel 'saxpy'".
    std::shared_ptr<const std::string> label{};
    std::optional<Scalar> channel_scalar{};  ///< See Kernel::channel_scalar().
};

/// What all handles to one kernel share. Any thread may use it.
struct KernelState {
    /// A kernel that yoke has made of others is given its requirements.
    KernelState(ProgramBuilds& owner, const ProgramAnalysis& analysed, std::string_view kernel,
                const Requirements* given = nullptr);

    /// On a device that it is not excluded from. Zero if the driver does not tell.
    [[nodiscard]] std::uint64_t sub_group_size(std::size_t device, const Grid& grid);

    /// Whether the kernel may be divided at the grid's offset. Where that takes a build, only the
    /// first few may, so that a sliding window does not compile for ever.
    [[nodiscard]] bool admits_offset(const Grid& grid);

    BuiltProgram& program;
    const std::uint64_t id;  ///< No other kernel of the process has had it.
    const std::string name;
    const std::vector<Parameter>& parameters;
    /// By device: why it can never run there, or empty.
    const std::vector<std::string> exclusions;
    const KernelAnalysis analysis;
    const LaunchBounds bounds;
    const bool has_short_items;                   ///< It is known to have no loop.
    const bool prints;                            ///< It may call printf().
    const std::vector<std::size_t> loop_bounds;   ///< See loop_bounds_of().
    const std::vector<bool> may_write;            ///< By parameter; see writable_parameters().
    const std::vector<ParameterAccess> accesses;  ///< By parameter.
    const KernelFeatures features;
    const Requirements requirements;
    KernelBuilds& builds;
    std::atomic<bool> can_rebase;           ///< Until a rewritten text fails to build.
    std::atomic<bool> has_overrun = false;  ///< The log has been told.
    GeometryCache geometries;
    SplitCache splits;

    // Later stages keep these here, under the scheduler's lock. Each is null until it is needed.
    std::shared_ptr<KernelSpeeds> speeds;
    std::shared_ptr<FoldCache> folds;  ///< Of the chains that it starts.

private:
    std::mutex mutex_;  ///< Guards what follows.
    std::set<Sizes> offsets_;
    /// By device, dimensions and group.
    std::map<std::tuple<std::size_t, std::size_t, Sizes>, std::uint64_t> sub_group_sizes_;
};

/// What all handles to one program share.
class ProgramState {
public:
    ProgramState(const Source& source, const std::vector<std::shared_ptr<Backend>>& backends,
                 const Compiler& compiler, const AnalyserClient& analyser_client,
                 std::optional<LeadBuild> lead = std::nullopt);

    [[nodiscard]] const BuiltProgram& built() const { return built_; }

    /// It lives as long as the program does. Any thread may ask.
    [[nodiscard]] KernelState& kernel(std::string_view name);

private:
    std::shared_ptr<DeviceTexts> texts_;
    std::future<ProgramAnalysis> analysing_;  ///< It runs while the devices build.
    BuiltProgram built_;
    ProgramBuilds builds_;
    const ProgramAnalysis analysis_;
    std::mutex mutex_;
    std::map<std::string, KernelState> kernels_;
};

/// "kernel 'saxpy', argument 'y' (global float* y)".
[[nodiscard]] std::string describe_argument(const KernelState& kernel, std::size_t parameter);

/// Throws an ArgumentError that starts with that.
[[noreturn]] void refuse(const KernelState& kernel, std::size_t parameter, std::string_view why);

}  // namespace yoke::detail
