#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <yoke/pipeline.hpp>

#include "exec/job.hpp"
#include "flow/pipeline/stage_graph.hpp"

namespace yoke::detail {

/// Adds up where a pipeline's time goes.
class PipelineStats {
public:
    using Clock = std::chrono::steady_clock;

    explicit PipelineStats(const StageGraph& graph);

    void item_started();
    void item_ended();
    /// Of a job that is done.
    void add(std::size_t stage, const Job& job) { job.tally(figures_[stage]); }
    /// A caller has waited for the devices since then.
    void waited_since(Clock::time_point start) { waited_ += Clock::now() - start; }

    [[nodiscard]] PipelineReport report() const;

private:
    const StageGraph* graph_;
    std::vector<std::vector<DeviceReport>> figures_;  ///< By stage, then by device.
    std::uint64_t started_ = 0;
    std::uint64_t ended_ = 0;
    Clock::time_point since_;  ///< The start of what `busy_` does not have yet.
    std::chrono::duration<double> busy_{};
    std::chrono::duration<double> waited_{};
};

}  // namespace yoke::detail
