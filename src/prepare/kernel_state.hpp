#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "exec/executor.hpp"
#include "exec/job.hpp"
#include "infer/analysis.hpp"
#include "memory/array_state.hpp"
#include "plan/balancer.hpp"
#include "prepare/split_analysis.hpp"
#include "prepare/writable.hpp"
#include "program/built_program.hpp"
#include "program/kernel_features.hpp"
#include "program/semantics.hpp"

namespace yoke::detail {

class FoldCache;

/// The launches of one kernel that are alike enough to learn from each other.
class Workload {
public:
    explicit Workload(std::vector<Traits> traits) : balancer(std::move(traits)) {}

    /// Remembers a launch that has been issued, to learn from it when it has ended.
    /// Only a dealt one has stretches.
    void expect(std::shared_ptr<const Job> job, LaunchCost demand, std::vector<double> stretches);

    /// Learns from the launches that are done.
    void learn();

    /// The launch that must end before another is planned, if there is one.
    [[nodiscard]] std::shared_ptr<const Job> blocker() const;

    /// A device's time for some items, going by the latest launch that was learnt from, if that ran
    /// there alone.
    [[nodiscard]] std::optional<double> forecast(std::size_t device, double items) const;

    Balancer balancer;

private:
    struct Pending {
        std::shared_ptr<const Job> job;
        LaunchCost demand;
        std::vector<double> stretches;
    };
    std::deque<Pending> pending_;
    std::vector<Sample> latest_;
};

/// What each device did in some tasks, all of which are done.
[[nodiscard]] std::vector<Sample> samples_of(const Tasks& tasks, std::size_t devices);

/// What a kernel asks of the devices that run it.
struct Requirements {
    std::vector<Semantics> semantics;  ///< By device. Only those that agree share a launch.
    /// Of host memory that it works on in place. A device gives no more than to its buffers.
    std::size_t alignment = 1;
    std::uint64_t private_bytes = 0;  ///< For each item.
};

class Routine;
using RoutineKey = std::vector<std::uint64_t>;

/// What all handles to one kernel share. The runtime's mutex guards what is not const.
struct KernelState {
    /// A kernel that yoke has made of others is given its requirements.
    KernelState(BuiltProgram& owner, const ProgramAnalysis& analysed, ArrayPtr variables,
                std::string_view kernel, const Requirements* given = nullptr);

    /// On a device that it is not excluded from. Zero if the driver does not tell. Any thread may
    /// ask.
    [[nodiscard]] std::uint64_t sub_group_size(std::size_t device, const Grid& grid);

    /// Whether the kernel may be divided at the grid's offset. Where that takes a build, only the
    /// first few may, so that a sliding window does not compile for ever. Any thread may ask.
    [[nodiscard]] bool admits_offset(const Grid& grid);

    struct WorkloadKey {
        int magnitude = 0;  ///< Of the number of items.
        bool divisible = false;
        std::vector<bool> eligible;

        friend bool operator<(const WorkloadKey& a, const WorkloadKey& b) {
            return std::tie(a.magnitude, a.divisible, a.eligible) <
                   std::tie(b.magnitude, b.divisible, b.eligible);
        }
    };
    struct Latest {
        Workload* workload = nullptr;
        LaunchCost demand;
        std::vector<double> items;  ///< By device.
    };

    BuiltProgram& program;
    const ArrayPtr program_variables;  ///< Stands for them, so that launches keep their order.
    const std::string name;
    const std::vector<Parameter>& parameters;
    /// By device: why it can never run there, or empty.
    const std::vector<std::string> exclusions;
    const KernelAnalysis analysis;
    const std::vector<bool> may_write;  ///< By parameter; see writable_parameters().
    const KernelFeatures features;
    const Requirements requirements;
    KernelBuilds& builds;
    SplitCache divisions;  ///< Any thread may use it.

    std::atomic<bool> can_rebase;  ///< Until a rewritten text fails to build.
    std::map<WorkloadKey, Workload> workloads;
    std::shared_ptr<const Latest> latest;  ///< Null before the first launch.
    LruCache<RoutineKey, std::shared_ptr<Routine>, 64> routines;
    std::shared_ptr<FoldCache> folds;  ///< Of the chains that it starts; null until there is one.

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
                 const Compiler& compiler, const AnalyserClient& analyser_client);

    [[nodiscard]] const BuiltProgram& built() const { return built_; }

    /// It lives as long as the program does. Any thread may ask.
    [[nodiscard]] KernelState& kernel(std::string_view name);

private:
    std::shared_ptr<DeviceTexts> texts_;
    std::future<ProgramAnalysis> analysing_;  ///< It runs while the devices build.
    BuiltProgram built_;
    const ProgramAnalysis analysis_;
    ArrayPtr variables_ = std::make_shared<ArrayState>(ElementType::of<char>(), 0, 0);
    std::mutex mutex_;
    std::map<std::string, KernelState> kernels_;
};

}  // namespace yoke::detail
