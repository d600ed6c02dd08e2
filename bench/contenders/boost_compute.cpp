#include "contenders/boost_compute.hpp"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

#include <yoke/opencl.hpp>

namespace yoke::bench {
namespace {

namespace compute = boost::compute;

class BoostStream final : public RowContender {
public:
    BoostStream(const compute::device& device, const RowJob& job)
        : RowContender(job),
          context_(device),
          queue_(context_, device),
          a_(job.call.rows(), context_),
          b_(job.call.rows(), context_) {}

private:
    void compute() override {
        using compute::lambda::_1;
        compute::copy(vectors()[0].begin(), vectors()[0].end(), a_.begin(), queue_);
        compute::transform(a_.begin(), a_.end(), b_.begin(), 2.0F * _1 + 1.0F, queue_);
        compute::copy(b_.begin(), b_.end(), vectors()[1].begin(), queue_);
    }

    compute::context context_;
    compute::command_queue queue_;
    compute::vector<float> a_;
    compute::vector<float> b_;
};

class BoostLoop final : public ResidentContender {
public:
    BoostLoop(const compute::device& device, const ResidentJob& job)
        : context_(device),
          queue_(context_, device),
          kernel_(compute::program::build_with_source(job.source, context_), job.steps[0].kernel),
          items_(job.items()),
          launches_(job.rounds) {
        for (std::size_t array = 0; array < job.arrays; ++array) {
            buffers_.emplace_back(context_, bytes());
            queue_.enqueue_write_buffer(buffers_.back(), 0, bytes(),
                                        job.initial_values(array).data());
            kernel_.set_arg(array, buffers_.back());
        }
    }

    void run() override {
        for (std::size_t launch = 0; launch < launches_; ++launch) {
            queue_.enqueue_1d_range_kernel(kernel_, 0, items_, 0);
        }
        queue_.finish();
    }

    std::vector<float> fetch(std::size_t array) override {
        std::vector<float> values(items_);
        queue_.enqueue_read_buffer(buffers_[array], 0, bytes(), values.data());
        return values;
    }

private:
    [[nodiscard]] std::size_t bytes() const { return items_ * sizeof(float); }

    compute::context context_;
    compute::command_queue queue_;
    compute::kernel kernel_;
    std::vector<compute::buffer> buffers_;
    std::size_t items_;
    std::size_t launches_;
};

}  // namespace

std::unique_ptr<RowContender> make_boost_stream(const Device& device, const RowJob& job) {
    return std::make_unique<BoostStream>(compute::device(opencl::device(device)), job);
}

std::unique_ptr<ResidentContender> make_boost_loop(const Device& device, const ResidentJob& job) {
    return std::make_unique<BoostLoop>(compute::device(opencl::device(device)), job);
}

}  // namespace yoke::bench
