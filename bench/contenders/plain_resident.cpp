#include "contenders/plain_resident.hpp"

#include <variant>

namespace yoke::bench {
namespace {

cl::NDRange to_nd_range(const std::vector<std::size_t>& sizes) {
    if (sizes.empty()) return cl::NullRange;
    return sizes.size() == 1 ? cl::NDRange(sizes[0]) : cl::NDRange(sizes[0], sizes[1]);
}

}  // namespace

PlainResident::PlainResident(const PlainProgram& program, const ResidentJob& job,
                             std::size_t queues, Wait wait)
    : job_(job), wait_(wait) {
    while (queues_.size() < queues) queues_.push_back(program.make_queue());

    const std::size_t bytes = job.items() * sizeof(float);
    for (std::size_t array = 0; array < job.arrays; ++array) {
        buffers_.emplace_back(program.context(), CL_MEM_READ_WRITE, bytes);
        queues_[0].enqueueWriteBuffer(buffers_.back(), CL_TRUE, 0, bytes,
                                      job.initial_values(array).data());
    }
    queues_[0].finish();

    for (const bool swapped : {false, true}) {
        for (const Step& step : job.steps) {
            cl::Kernel& kernel = kernels_[swapped].emplace_back(program.make_kernel(step.kernel));
            cl_uint parameter = 0;
            for (const std::size_t array : step.arrays) {
                kernel.setArg(parameter++, buffer(array, swapped));
            }
            for (const auto& scalar : step.scalars) {
                std::visit([&](auto number) { kernel.setArg(parameter++, number); }, scalar);
            }
        }
    }
}

void PlainResident::run() {
    const cl::NDRange global = to_nd_range(job_.sizes);
    const cl::NDRange group = to_nd_range(job_.group);
    for (std::size_t round = 0; round < job_.rounds; ++round) {
        for (std::size_t step = 0; step < job_.steps.size(); ++step) {
            const cl::CommandQueue& queue = queues_[step % queues_.size()];
            queue.enqueueNDRangeKernel(kernels_[swapped_][step], cl::NullRange, global, group);
            if (wait_ == Wait::after_each_launch) queue.finish();
        }
        if (job_.swaps) swapped_ = !swapped_;
    }
    for (const cl::CommandQueue& queue : queues_) queue.flush();
    for (const cl::CommandQueue& queue : queues_) queue.finish();
}

std::vector<float> PlainResident::fetch(std::size_t array) {
    std::vector<float> values(job_.items());
    queues_[0].enqueueReadBuffer(buffer(array, swapped_), CL_TRUE, 0, values.size() * sizeof(float),
                                 values.data());
    return values;
}

const cl::Buffer& PlainResident::buffer(std::size_t array, bool swapped) const {
    return buffers_[job_.swaps && swapped && array < 2 ? 1 - array : array];
}

}  // namespace yoke::bench
