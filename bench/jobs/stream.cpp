#include "jobs/row_job.hpp"

namespace yoke::bench {
namespace {

constexpr const char* source =
#include "stream.cl.inc"
    ;

Arguments declare(const Arguments& arrays) {
    return {split(arrays[0]), overwrite(split(arrays[1]))};
}

Expectation expect(const Contents& arrays, std::size_t index) {
    return {2 * arrays[0][index] + 1};
}

}  // namespace

RowJob stream_job(std::size_t mebibytes) {
    const std::size_t count = (mebibytes << 20U) / sizeof(float);
    return {.call = {.source = source, .name = "stream", .sizes = {count}},
            .operands = {{count}, {count}},
            .declare = declare,
            .expect = expect,
            .light_samples = 256,
            .thorough_samples = count};
}

}  // namespace yoke::bench
