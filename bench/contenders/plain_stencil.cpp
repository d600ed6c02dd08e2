#include "contenders/plain_stencil.hpp"

#include <algorithm>
#include <utility>

namespace yoke::bench {
namespace {

constexpr std::size_t kernel_queue = 0;
constexpr std::size_t transfer_queue = 1;

}  // namespace

PlainStencil::PlainStencil(const Machine& machine, StencilJob job)
    : job_(std::move(job)), grids_{job_.initial_grid(), job_.poisoned_grid()} {
    for (std::size_t index = 0; index < machine.devices.size(); ++index) {
        devices_.emplace_back(machine, index, job_.call(), grids_);
    }
}

double PlainStencil::run_divided(const Division& division, Check check) {
    if (division != division_) divide(division);
    return job_.run_round(
        check, [&] { run_steps(); },
        [&](const StencilJob::Inspect& look) {
            gather();
            look(grids_[current_]);
        });
}

void PlainStencil::divide(const Division& division) {
    gather();
    division_ = division;
    parts_.clear();
    for (std::size_t index = 0; index < devices_.size(); ++index) {
        const Interval rows = bands_of(division, index).times(job_.call().rows_per_band());
        if (rows.count > 0) parts_.push_back({&devices_[index], rows});
    }
    // A GPU comes first, so that its commands are queued before the CPU gets busy.
    std::stable_partition(parts_.begin(), parts_.end(),
                          [](const Part& part) { return !part.device->in_place(); });

    for (Part& part : parts_) {
        if (part.device->in_place()) continue;
        part.device->poison(current_);
        part.device->poison(next());
        part.device->upload(transfer_queue, current_, cells(part.rows));
        fetch_margins(part);
        part.device->finish();
    }
}

void PlainStencil::gather() {
    for (const Part& part : parts_) {
        if (!part.device->in_place()) {
            part.device->download(transfer_queue, current_, cells(part.rows)).wait();
        }
    }
}

void PlainStencil::run_steps() {
    for (std::size_t step = 0; step < job_.steps(); ++step) {
        for (const Part& part : parts_) {
            part.device->bind(0, current_);
            part.device->bind(1, next());
        }
        if (parts_.size() == 1) {
            parts_.front().device->launch(kernel_queue, parts_.front().rows);
            if (step == 0) parts_.front().device->flush(kernel_queue);
            current_ = next();
        } else {
            step_together();
        }
    }
    for (const Part& part : parts_) part.device->finish();
}

// A margin is overwritten two steps after it is fetched. By then the fetch is over, since the edges
// that the step between waits for come after it.
void PlainStencil::step_together() {
    std::vector<cl::Event> edges_on_host(parts_.size());
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        Part& part = parts_[index];
        if (part.device->in_place()) {
            part.device->launch(kernel_queue, part.rows, {}, &edges_on_host[index]);
        } else {
            edges_on_host[index] = step_edges_first(part);
        }
    }
    // One by one, as they belong to different contexts.
    for (const cl::Event& event : edges_on_host) event.wait();

    current_ = next();
    for (Part& part : parts_) {
        if (!part.device->in_place()) fetch_margins(part);
    }
}

/// Returns the event of the last edge's arrival on the host.
cl::Event PlainStencil::step_edges_first(Part& part) {
    const std::size_t band = job_.call().rows_per_band();
    Interval rest = part.rows;
    cl::Event computed;
    cl::Event on_host;

    if (has_neighbour_above(part)) {
        part.device->launch(kernel_queue, {rest.first, band}, part.margins_arrived, &computed);
        on_host = part.device->download(transfer_queue, next(), cells({rest.first, 1}), {computed});
        rest = {rest.first + band, rest.count - band};
    }
    if (has_neighbour_below(part)) {
        if (rest.count > 0) {  // Otherwise one band is both edges.
            rest.count -= band;
            part.device->launch(kernel_queue, {rest.end(), band}, part.margins_arrived, &computed);
        }
        on_host = part.device->download(transfer_queue, next(), cells({part.rows.end() - 1, 1}),
                                        {computed});
    }
    if (rest.count > 0) {
        part.device->launch(kernel_queue, rest);
        part.device->flush(kernel_queue);
    }
    return on_host;
}

void PlainStencil::fetch_margins(Part& part) {
    const auto fetch = [&](std::size_t row) {
        part.margins_arrived.push_back(
            part.device->upload(transfer_queue, current_, cells({row, 1})));
    };
    part.margins_arrived.clear();
    if (has_neighbour_above(part)) fetch(part.rows.first - 1);
    if (has_neighbour_below(part)) fetch(part.rows.end());
}

}  // namespace yoke::bench
