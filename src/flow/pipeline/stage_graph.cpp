#include "flow/pipeline/stage_graph.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "flow/pipeline/slots.hpp"
#include "runtime/core.hpp"
#include "runtime/kernel_handle.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

bool is_unrestricted(const std::vector<bool>& allowed) {
    return std::ranges::find(allowed, false) == allowed.end();
}

/// Each launch is balanced by itself, and does not see the transfers that a share for a weak device
/// would cost the next. So those are left out, unless the launch fits no other.
void prefer_strong_devices(Core& core, const PreparedLaunch& launch, std::vector<bool>& allowed) {
    if (!core.table.shares.empty()) return;
    const auto peak = [&](std::size_t d) {
        return launch.devices->eligible[d] ? core.backends[d]->driver().traits.peak : 0;
    };
    double best = 0;
    for (std::size_t d = 0; d < allowed.size(); ++d) best = std::max(best, peak(d));
    for (std::size_t d = 0; d < allowed.size(); ++d) allowed[d] = peak(d) * peer_factor >= best;
}

const Port* port_at(const BoundLaunch& step, std::size_t parameter) {
    const auto* argument = std::get_if<PortArgument>(&step.bindings[parameter]);
    return argument != nullptr ? argument->port.get() : nullptr;
}

void refuse_round_counters(const BoundLaunch& step) {
    for (std::size_t i = 0; i < step.bindings.size(); ++i) {
        const Port* const port = port_at(step, i);
        if (port != nullptr && port->kind == Port::Kind::round) refuse_port(*step.kernel, i, *port);
    }
}

bool has_steering_value(const BoundLaunch& step) {
    for (std::size_t i = 0; i < step.bindings.size(); ++i) {
        const Port* const port = port_at(step, i);
        if (port != nullptr && port->kind == Port::Kind::value && step.kernel->splits.matters(i))
            return true;
    }
    return false;
}

}  // namespace

/// Follows a blank item through the launches, and runs none.
class StageGraph::Checker {
public:
    explicit Checker(const StageGraph& graph)
        : graph_(graph), core_(*graph.core_), writers_(graph.ports_.size()) {
        for (const auto& port : graph.ports_) {
            blank_.emplace_back(port.get(), port->kind == Port::Kind::value
                                                ? blank_value(*port)
                                                : Argument(make_slot(graph.core_, *port)));
        }
    }

    void check(BoundLaunch& step, std::size_t stage, bool is_placed) {
        BoundLaunch blank = graph_.for_item(step, blank_);
        require_complete(*blank.kernel, blank.bindings);
        // What it touches is known only for an item, so here only the range is checked.
        const bool is_steered = has_steering_value(step);
        const auto launch =
            core_.launcher.prepare(blank, is_steered ? Scrutiny::range : Scrutiny::analysed).launch;
        if (!is_placed && is_unrestricted(step.allowed))
            prefer_strong_devices(core_, *launch, step.allowed);

        std::vector<std::size_t> written;
        for (std::size_t i = 0; i < step.bindings.size(); ++i) {
            const Port* const port = port_at(step, i);
            if (port == nullptr || port->kind == Port::Kind::value) continue;
            const Access access =
                is_steered ? access_in_source(*step.kernel, i) : access_of(*launch, i);
            check_access(step, i, access);
            if (access.writes) written.push_back(graph_.index_of(*port));
        }
        for (const std::size_t port : written) writers_[port] = stage;
    }

    /// The last stage that may write a port.
    [[nodiscard]] std::optional<std::size_t> writer(std::size_t port) const {
        return writers_[port];
    }

private:
    struct Access {
        bool reads = false;  ///< What it holds beforehand, as far as is known.
        bool writes = false;
    };

    static Argument blank_value(const Port& port) {
        if (port.preset) return *port.preset;
        if (port.type.scalar != Scalar::opaque && port.type.width == 1) return 0;
        return Internals::composite({port.type, Bytes(port.type.size)});
    }

    /// For any values. With no analysis, a const pointer is taken to be one that is read.
    static Access access_in_source(const KernelState& kernel, std::size_t parameter) {
        if (kernel.analysis.variants.empty())
            return {kernel.parameters[parameter].is_const, kernel.may_write[parameter]};
        Access access;
        for (const KernelSummary& variant : kernel.analysis.variants) {
            for (const auto& own : variant.accesses) {
                if (own.parameter != parameter) continue;
                access.reads |= own.reads && own.certain && !own.reduction;
                access.writes |= own.writes;
            }
        }
        return access;
    }

    /// Only the analyser can tell a pointer that is read from one that merely could be.
    static Access access_of(const PreparedLaunch& launch, std::size_t parameter) {
        const Parameter& own = launch.kernel->parameters[parameter];
        if (own.is_const || !launch.kernel->may_write[parameter])
            return access_in_source(*launch.kernel, parameter);
        if (!launch.analysis) return {.writes = true};
        const SplitAnalysis::Use& use = launch.analysis->uses[launch.pointer(parameter)->use];
        return {.reads = launch.analysis->inferred[parameter] && !use.is_reduced() &&
                         !use.footprint.reads.empty(),
                .writes = !use.footprint.writes.empty()};
    }

    void check_access(const BoundLaunch& step, std::size_t parameter, Access access) const {
        const Port& port = *port_at(step, parameter);
        if (port.kind == Port::Kind::input && access.writes &&
            !step.kernel->parameters[parameter].is_const) {
            refuse(*step.kernel, parameter,
                   fmt::format("the kernel may write {}, which later items may share; make the "
                               "pointer const, and write to a Link",
                               describe(port)));
        }
        if (port.kind == Port::Kind::input || !access.reads || !port.initial.empty() ||
            writers_[graph_.index_of(port)]) {
            return;
        }
        refuse(*step.kernel, parameter,
               fmt::format("the kernel reads {}, which has no source: no earlier launch writes it; "
                           "add one, give it an initial value, or make it an Input",
                           describe(port)));
    }

    const StageGraph& graph_;
    Core& core_;
    ItemContents blank_;
    std::vector<std::optional<std::size_t>> writers_;  ///< By port.
};

void in_stage(const std::string& stage, const std::function<void()>& action) {
    try {
        action();
    } catch (const ArgumentError& error) {
        throw ArgumentError(fmt::format("stage '{}': {}", stage, error.what()));
    }
}

BoundLaunch StageGraph::adopt(const StagePlan& plan, const StagePlan::Launch& launch) {
    Kernel kernel = launch.kernel;
    const KernelHandle& given = *Internals::handle(launch.kernel);
    if (!core_) core_ = given.core;
    if (given.core != core_) {
        throw ArgumentError(fmt::format(
            "kernel '{}' belongs to another runtime than the rest of the pipeline", kernel.name()));
    }
    Kernel placed = kernel;
    if (const auto* selector = std::get_if<std::string>(&plan.devices))
        placed = kernel.on(*selector);
    if (const auto* devices = std::get_if<Devices>(&plan.devices)) placed = kernel.on(*devices);
    return (is_unrestricted(given.allowed) ? *Internals::handle(placed) : given).over(launch.range);
}

StageGraph::StageGraph(std::span<const StagePlan> plans) {
    if (plans.empty()) throw ArgumentError("a pipeline needs at least one stage");
    for (const StagePlan& plan : plans) {
        Stage& stage = stages_.emplace_back(Stage{plan.name});
        in_stage(plan.name, [&] {
            if (plan.launches.empty()) throw ArgumentError("it has no launch; add() one");
            for (const auto& launch : plan.launches) stage.steps.push_back(adopt(plan, launch));
            for (const BoundLaunch& step : stage.steps) refuse_round_counters(step);
            for (const auto& launch : plan.initialisers) {
                const BoundLaunch& step = stage.initialisers.emplace_back(adopt(plan, launch));
                require_complete(*step.kernel, step.bindings);
                (void)core_->launcher.prepare(step, Scrutiny::usual);
            }
        });
        for (const BoundLaunch& step : stage.steps) {
            for (const Binding& binding : step.bindings) {
                const auto* argument = std::get_if<PortArgument>(&binding);
                if (argument != nullptr && std::ranges::count(ports_, argument->port) == 0)
                    ports_.push_back(argument->port);
            }
        }
    }

    Checker checker(*this);
    for (std::size_t s = 0; s < stages_.size(); ++s) {
        const bool is_placed = !std::holds_alternative<std::monostate>(plans[s].devices);
        in_stage(stages_[s].name, [&] {
            for (BoundLaunch& step : stages_[s].steps) checker.check(step, s, is_placed);
        });
    }
    for (std::size_t p = 0; p < ports_.size(); ++p) {
        written_inputs_.push_back(ports_[p]->kind == Port::Kind::input && checker.writer(p));
        if (ports_[p]->kind != Port::Kind::output) continue;
        const auto writer = checker.writer(p);
        if (!writer)
            throw ArgumentError("no launch of the pipeline writes " + describe(*ports_[p]));
        stages_[*writer].finished.push_back(p);
    }
}

std::size_t StageGraph::index_of(const Port& port) const {
    const auto found = std::ranges::find(ports_, &port, &std::shared_ptr<const Port>::get);
    if (found == ports_.end())
        throw ArgumentError("no stage of this pipeline has " + describe(port));
    return static_cast<std::size_t>(found - ports_.begin());
}

BoundLaunch StageGraph::for_item(const BoundLaunch& step, const ItemContents& contents) const {
    BoundLaunch own = step;
    own.overlapped = true;
    for (std::size_t i = 0; i < step.bindings.size(); ++i) {
        const auto* argument = std::get_if<PortArgument>(&step.bindings[i]);
        if (argument == nullptr) continue;
        Argument given = contents[index_of(*argument->port)].second;
        Internals::declaration(given) = argument->declaration;
        bind_argument(*core_->host_pool, *step.kernel, i, given, own.bindings[i]);
    }
    return own;
}

std::vector<std::vector<BoundLaunch>> StageGraph::steps_for(const ItemContents& contents) const {
    std::vector<std::vector<BoundLaunch>> steps(stages_.size());
    for (std::size_t s = 0; s < stages_.size(); ++s) {
        in_stage(stages_[s].name, [&] {
            for (const BoundLaunch& step : stages_[s].steps) {
                const BoundLaunch& own = steps[s].emplace_back(for_item(step, contents));
                if (has_steering_value(step)) (void)core_->launcher.prepare(own, Scrutiny::usual);
            }
        });
    }
    return steps;
}

std::size_t StageGraph::device_changes() const {
    std::size_t count = 0;
    for (std::size_t s = 1; s < stages_.size(); ++s)
        count += stages_[s].steps.front().allowed != stages_[s - 1].steps.back().allowed ? 1 : 0;
    return count;
}

}  // namespace yoke::detail
