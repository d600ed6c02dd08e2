#include "plan/simulation.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "plan/work_stealer.hpp"

namespace yoke::detail {
namespace {

std::vector<Traits> traits_of(const std::vector<SimulatedDevice>& devices) {
    std::vector<Traits> traits(devices.size());
    std::ranges::transform(devices, traits.begin(), &SimulatedDevice::traits);
    return traits;
}

}  // namespace

struct Simulation::Run {
    struct Piece {
        double end;
        double busy;
    };
    /// When each of a device's three engines is next free.
    struct Engines {
        double upload = 0;
        double kernel = 0;
        double download = 0;
        std::deque<Piece> running;
    };

    bool shared;
    std::vector<Sample> samples;
    std::vector<Engines> engines;
    Region done{};
    Outcome outcome{};
};

Simulation::Simulation(std::vector<SimulatedDevice> machine)
    : devices(std::move(machine)), balancer_(traits_of(devices)), warm_(devices.size()) {}

LaunchCost Simulation::launch_cost() const {
    LaunchCost cost{
        units, items_per_unit, static_cast<std::uint64_t>(items_per_unit), divisible, {}};
    for (const SimulatedDevice& device : devices) {
        const double bytes = device.byte_seconds > 0 ? bytes_per_item * items_per_unit : 0;
        cost.devices.push_back({true, device.byte_seconds > 0, {{bytes}}, bytes, bytes});
    }
    if (!array) return cost;
    // Moving it pays off over many launches.
    constexpr double weight_of_a_move = 0.05;
    const double bytes_per_unit = SimulatedArray::bytes_per_item * items_per_unit;
    cost.held_bytes = bytes_per_unit * static_cast<double>(units);
    for (std::size_t d = 0; d < devices.size(); ++d)
        cost.devices[d].inflows.push_back(
            {bytes_per_unit, array->units[d].size(), 0, weight_of_a_move});
    return cost;
}

/// Gives the bytes that had to move.
double Simulation::bring_array(std::size_t device, Interval piece) {
    if (!array) return 0;
    const std::uint64_t missing = (Region(piece) - array->units[device]).size();
    for (auto& [other, held] : array->units) held -= piece;
    array->units[device] |= piece;
    array->moved_units += missing;
    return static_cast<double>(missing) * items_per_unit * SimulatedArray::bytes_per_item;
}

double Simulation::start_piece(Run& run, std::size_t device, Interval piece, double now) {
    if (!(run.done & piece).empty()) throw std::logic_error("a unit ran twice");
    run.done |= piece;
    const SimulatedDevice& truth = devices[device];
    double work = 0;
    for (auto unit = piece.begin; unit < piece.end; ++unit) {
        work += items_per_unit * weight(static_cast<double>(unit) / static_cast<double>(units));
    }
    const double slowness = (run.shared ? truth.crowding : 1) *
                            (1 + noise * std::uniform_real_distribution<>()(random_));
    const double items = static_cast<double>(piece.size()) * items_per_unit;
    const double bytes = truth.byte_seconds > 0 ? items * bytes_per_item : 0;
    const double brought = bring_array(device, piece);
    const double bringing = brought * truth.byte_seconds * slowness;
    const double kernel = truth.fixed_seconds + work * truth.item_seconds * slowness;
    const double transfer = bytes * truth.byte_seconds * slowness;

    Run::Engines& free = run.engines[device];
    free.upload = std::max(free.upload, now) + bringing + transfer;
    free.kernel = std::max(free.kernel, free.upload) + truth.traits.launch_seconds + kernel +
                  (warm_[device] ? 0 : truth.stall_seconds) +
                  (run.shared ? truth.hidden_crowding * kernel : 0);
    free.download = std::max(free.download, free.kernel) + transfer;
    free.running.push_back({free.download, std::max(kernel, transfer)});
    warm_[device] = true;

    Sample& sum = run.samples[device];
    sum = {sum.items + items,
           sum.kernel_seconds + kernel,
           sum.upload_bytes + brought + bytes,
           sum.upload_seconds + bringing + transfer,
           sum.download_bytes + bytes,
           sum.download_seconds + transfer,
           std::move(sum.pieces)};
    sum.pieces.push_back({items, kernel});
    ++run.outcome.pieces;
    return run.outcome.seconds = std::max(run.outcome.seconds, free.download);
}

void Simulation::run_dynamic(Run& run, const Plan& plan) {
    WorkStealer stealer(plan);
    for (double now = 0; stealer.remaining() > 0;) {
        double next = now + std::max(1e-3, now / 16);
        for (std::size_t d = 0; d < devices.size(); ++d) {
            auto& running = run.engines[d].running;
            for (; !running.empty() && running.front().end <= now; running.pop_front()) {
                stealer.finish(d, running.front().busy, now);
            }
            while (const auto piece = stealer.next(d, now)) start_piece(run, d, *piece, now);
            if (!running.empty()) next = std::min(next, running.front().end);
        }
        now = next;
        if (now > 1e6) throw std::logic_error("the stealer is stuck");
    }
    for (std::size_t d = 0; d < devices.size(); ++d)
        run.samples[d].host_overhead = stealer.host_overheads()[d];
}

Simulation::Outcome Simulation::launch() {
    const LaunchCost asked = launch_cost();
    balancer_.count_launch();
    const Plan plan = balancer_.plan(asked, *partition);
    const auto starters =
        std::ranges::count_if(plan.parts, [](const Part& p) { return !p.units.empty(); });
    Run run{starters > 1, std::vector<Sample>(devices.size()),
            std::vector<Run::Engines>(devices.size())};
    if (plan.dynamic) run_dynamic(run, plan);
    for (std::size_t d = 0; d < devices.size() && !plan.dynamic; ++d) {
        const Part& part = plan.parts[d];
        for (auto at = part.units.begin; at < part.units.end; at += part.max_piece) {
            start_piece(run, d, part.units.overlap({at, at + part.max_piece}), 0);
        }
    }
    if (run.done != Region(Interval{0, units})) throw std::logic_error("a unit did not run");
    balancer_.observe(asked, run.samples, plan.dynamic);
    for (const Sample& sample : run.samples) {
        run.outcome.shares.push_back(sample.items / (items_per_unit * static_cast<double>(units)));
    }
    run.outcome.dynamic = plan.dynamic;
    return run.outcome;
}

Simulation::Outcome Simulation::launch(int count) {
    while (--count > 0) launch();
    return launch();
}

}  // namespace yoke::detail
