#include <cstdint>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>

#include "benchmarks.hpp"
#include "contenders/boost_compute.hpp"
#include "contenders/plain_rows.hpp"
#include "contenders/yoke_rows.hpp"
#include "harness/sweep.hpp"

namespace yoke::bench {
namespace {

constexpr double tolerated_ratio = 1.10;

RowJob sized_job(const Machine& machine) {
    return stream_job(machine.pick<std::size_t>(1, 64, 512));
}

std::uint64_t bytes_each_way(const RowJob& job) {
    return job.call.rows() * sizeof(float);
}

/// It is several times slower than the others, so it sits out most turns.
Baseline boost_baseline(const Machine& machine, const RowJob& job) {
    const std::shared_ptr<RowContender> boost = make_boost_stream(machine.lead_device(), job);
    return {.name = "boost_compute",
            .run_round = [boost](Check check) { return boost->run_round(check); },
            .period = 4};
}

/// Makes a round on one device fail unless yoke's counters show `bytes` going each way.
Subject with_counted_transfers(const Subject& subject, std::uint64_t bytes) {
    const auto run_round = [subject, bytes](Check check) {
        const DeviceReport before = subject.runtime.report().devices.front();
        const double seconds = subject.run_round(check);
        const DeviceReport after = subject.runtime.report().devices.front();
        const std::uint64_t uploaded = after.uploaded - before.uploaded;
        const std::uint64_t downloaded = after.downloaded - before.downloaded;
        if (uploaded != bytes || downloaded != bytes) {
            throw std::runtime_error(
                fmt::format("a round uploaded {} bytes and downloaded {}, but each should be {}",
                            uploaded, downloaded, bytes));
        }
        return seconds;
    };
    return {run_round, subject.runtime, subject.kernel};
}

Result wrapped_on_gpu(const Machine& machine) {
    const Machine gpu = machine.gpu_only();
    const RowJob job = sized_job(gpu);
    YokeOnWraps yoke(make_runtime(gpu), job, gpu.footprints);
    PlainRows tuned(gpu, job, stream_chunk_counts());

    Result result = race(
        gpu, with_counted_transfers(yoke.subject(), bytes_each_way(job)),
        {{"tuned", [&](Check check) { return tuned.run_round(check); }}, boost_baseline(gpu, job)});
    result.facts["bytes_each_way"] = bytes_each_way(job);
    result.facts["pipeline"] = tuned.describe_pipeline();
    result.expect_within(tolerated_ratio, "tuned");
    if (gpu.has_gpu()) result.expect_faster(6, "boost_compute");
    return result;
}

Result wrapped_on_all(const Machine& machine) {
    const RowJob job = sized_job(machine);
    YokeOnWraps yoke(make_runtime(machine), job, machine.footprints);
    PlainRows plain(machine, job, stream_chunk_counts());

    Result result = race_fixed_shares(machine, yoke.subject(), job.call.bands(),
                                      std::bind_front(&PlainRows::run_divided, &plain));
    result.facts["bytes_each_way"] = bytes_each_way(job);
    result.facts["pipeline"] = plain.describe_pipeline();
    result.expect_within(1.05, "best_split");

    const double reached =
        round_that_reached(result, tolerated_ratio * result.seconds("best_split"));
    result.targets.push_back({"the first launch within a tenth of it", reached, 10});
    return result;
}

Result plain_vectors(const Machine& machine) {
    const RowJob job = sized_job(machine);
    YokeOnVectors yoke(make_runtime(machine), job, machine.footprints);

    Result result = race(machine, yoke.subject(), {boost_baseline(machine, job)});
    result.facts["bytes_each_way"] = bytes_each_way(job);
    if (machine.has_gpu()) result.expect_faster(3, "boost_compute");
    return result;
}

}  // namespace

std::vector<Case> stream_cases() {
    return {{"wrapped vectors, GPU only", wrapped_on_gpu},
            {"wrapped vectors, all devices", wrapped_on_all},
            {"plain vectors, GPU only",
             [](const Machine& machine) { return plain_vectors(machine.gpu_only()); }},
            {"plain vectors, all devices", plain_vectors}};
}

}  // namespace yoke::bench
