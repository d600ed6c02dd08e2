#include "jobs/row_job.hpp"

namespace yoke::bench {
namespace {

constexpr const char* stream_source =
#include "stream.cl.inc"
    ;

Arguments declare_stream(const Arguments& arrays) {
    return {split(arrays[0]), overwrite(split(arrays[1]))};
}

Expectation expect_stream(const Contents& arrays, std::size_t index) {
    return {2 * arrays[0][index] + 1};
}

}  // namespace

RowJob stream_job(std::size_t mebibytes) {
    const std::size_t count = (mebibytes << 20U) / sizeof(float);
    return {.call = {.source = stream_source, .name = "stream", .sizes = {count}},
            .operands = {{count}, {count}},
            .declare = declare_stream,
            .expect = expect_stream,
            .light_samples = 256,
            .thorough_samples = count};
}

RowJob grid_stride_job(std::size_t mebibytes, std::size_t items) {
    RowJob job = stream_job(mebibytes);
    job.call = {.source = stream_source,
                .name = "grid_stride",
                .sizes = {items},
                .group = {128},
                .scalars = {static_cast<int>(job.operands[0].size)}};
    job.declare = [](const Arguments& arrays) { return arrays; };
    return job;
}

}  // namespace yoke::bench
