#include "flow/pipeline/pipeline_stats.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "runtime/core.hpp"
#include "runtime/reporting.hpp"

namespace yoke::detail {
namespace {

/// One of the three things that a device can do at once.
struct Activity {
    double DeviceReport::*seconds;
    std::string_view words;
};
constexpr std::array<Activity, 3> activities{{{&DeviceReport::kernel_seconds, "kernels on"},
                                              {&DeviceReport::upload_seconds, "uploads to"},
                                              {&DeviceReport::download_seconds, "downloads from"}}};

struct Busiest {
    std::size_t device = 0;
    Activity activity = activities[0];
    double seconds = 0;

    [[nodiscard]] double part_of(const PipelineReport::Stage& stage) const {
        return stage.devices[device].*activity.seconds;
    }
};

Busiest find_busiest(const PipelineReport& report, std::size_t devices) {
    Busiest busiest;
    for (std::size_t d = 0; d < devices; ++d) {
        for (const Activity& activity : activities) {
            Busiest each{d, activity};
            for (const auto& stage : report.stages) each.seconds += each.part_of(stage);
            if (each.seconds > busiest.seconds) busiest = each;
        }
    }
    return busiest;
}

double fraction(double part, double whole) {
    return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

}  // namespace

PipelineStats::PipelineStats(const StageGraph& graph)
    : graph_(&graph),
      figures_(graph.stages().size(), std::vector<DeviceReport>(graph.core()->devices.size())) {}

void PipelineStats::item_started() {
    if (started_++ == ended_) since_ = Clock::now();
}

void PipelineStats::item_ended() {
    ++ended_;
    const Clock::time_point now = Clock::now();
    busy_ += now - std::exchange(since_, now);
}

PipelineReport PipelineStats::report() const {
    const Core& core = *graph_->core();
    PipelineReport report{ended_, busy_.count(), 0, "nothing, as no item has ended", {}};
    double work = 0;
    for (std::size_t s = 0; s < figures_.size(); ++s) {
        auto& stage = report.stages.emplace_back(PipelineReport::Stage{graph_->stages()[s].name});
        stage.devices = with_figures({}, core.devices, figures_[s]).devices;
        for (const DeviceReport& device : stage.devices) {
            for (const Activity& activity : activities) stage.seconds += device.*activity.seconds;
        }
        work += stage.seconds;
    }
    if (ended_ == 0) return report;
    report.overlap = fraction(work - report.seconds, work);

    // The elapsed time goes to the busiest activity first, and what is left to all others alike.
    const Busiest busiest = find_busiest(report, core.devices.size());
    const double shown = fraction(report.seconds, busiest.seconds);
    const double shown_of_rest = fraction(report.seconds - busiest.seconds, work - busiest.seconds);
    for (auto& stage : report.stages) {
        const double part = busiest.part_of(stage);
        stage.hidden = fraction(part * (1 - shown) + (stage.seconds - part) * (1 - shown_of_rest),
                                stage.seconds);
    }

    const auto heaviest = std::ranges::max_element(
        report.stages, {}, [&](const auto& stage) { return busiest.part_of(stage); });
    const bool is_starved = busiest.seconds < 0.8 * report.seconds &&
                            busiest.seconds < report.seconds - waited_.count();
    report.bottleneck =
        is_starved ? "the host, which pushes and pops"
                   : fmt::format("{} {}, most of all for stage '{}'", busiest.activity.words,
                                 core.devices[busiest.device].name(), heaviest->name);
    return report;
}

}  // namespace yoke::detail
