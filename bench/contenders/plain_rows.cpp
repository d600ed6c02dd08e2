#include "contenders/plain_rows.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

namespace yoke::bench {

PlainRows::PlainRows(const Machine& machine, const RowJob& job,
                     const std::vector<std::size_t>& chunk_counts)
    : RowContender(job), division_(all_on(machine.lead, machine.devices.size(), job.call.bands())) {
    for (std::size_t index = 0; index < machine.devices.size(); ++index) {
        devices_.emplace_back(machine, index, job.call, vectors());
    }
    if (!devices_[machine.lead].in_place()) tune(chunk_counts);
}

double PlainRows::run_divided(const Division& division, Check check) {
    division_ = division;
    if (check == Check::thorough) {
        for (PlainDevice& device : devices_) device.poison(job().output());
    }
    return run_round(check);
}

std::string PlainRows::describe_pipeline() const {
    if (pipeline_.chunks == 1) return "one chunk";
    return fmt::format("{} chunks, {}", pipeline_.chunks,
                       pipeline_.queue_use == QueueUse::by_stage ? "a queue for each stage"
                                                                 : "dealt to the queues in turn");
}

void PlainRows::tune(const std::vector<std::size_t>& chunk_counts) {
    Pipeline best;
    double best_seconds = std::numeric_limits<double>::infinity();
    for (const std::size_t chunks : chunk_counts) {
        for (const QueueUse queue_use : {QueueUse::by_chunk, QueueUse::by_stage}) {
            if (chunks == 1 && queue_use == QueueUse::by_stage) continue;
            pipeline_ = {chunks, queue_use};
            const double seconds =
                median({run_round(Check::light), run_round(Check::light), run_round(Check::light)});
            if (seconds < best_seconds) {
                best_seconds = seconds;
                best = pipeline_;
            }
        }
    }
    pipeline_ = best;
}

// A busy CPU device holds this thread up, and waiting for a GPU spins on one of its cores.
// So the CPU is the last to be started, and the first to be waited for.
void PlainRows::compute() {
    for (std::size_t index = 0; index < devices_.size(); ++index) {
        if (division_[index] > 0 && !devices_[index].in_place()) {
            enqueue_pipeline(devices_[index], bands_of(division_, index));
        }
    }
    for (std::size_t index = 0; index < devices_.size(); ++index) {
        if (division_[index] > 0 && devices_[index].in_place()) {
            devices_[index].launch(0, bands_of(division_, index).times(job().call.rows_per_band()));
            devices_[index].flush(0);
        }
    }
    for (const bool in_place : {true, false}) {
        for (std::size_t index = 0; index < devices_.size(); ++index) {
            if (division_[index] > 0 && devices_[index].in_place() == in_place) {
                devices_[index].finish();
            }
        }
    }
}

void PlainRows::enqueue_pipeline(PlainDevice& device, Interval bands) {
    const std::vector<Operand>& operands = job().operands;
    const std::size_t output = job().output();

    After whole_inputs;
    for (std::size_t input = 0; input < output; ++input) {
        if (operands[input].needed_whole) {
            whole_inputs.push_back(device.upload(0, input, {0, operands[input].size}));
        }
    }

    const std::size_t chunks = std::min(pipeline_.chunks, bands.count);
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
        const Interval rows = bands.part(chunk, chunks).times(job().call.rows_per_band());
        const auto elements = [&](std::size_t array) {
            return rows.times(operands[array].size / job().call.rows());
        };

        After inputs = whole_inputs;
        for (std::size_t input = 0; input < output; ++input) {
            if (!operands[input].needed_whole) {
                inputs.push_back(
                    device.upload(queue_for(Stage::upload, chunk), input, elements(input)));
            }
        }
        cl::Event computed;
        device.launch(queue_for(Stage::kernel, chunk), rows, inputs, &computed);
        device.download(queue_for(Stage::download, chunk), output, elements(output), {computed});
    }
}

std::size_t PlainRows::queue_for(Stage stage, std::size_t chunk) const {
    return pipeline_.queue_use == QueueUse::by_stage ? static_cast<std::size_t>(stage)
                                                     : chunk % PlainDevice::queue_count;
}

}  // namespace yoke::bench
