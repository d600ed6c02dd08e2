#include "contenders/boost_stream.hpp"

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

}  // namespace

std::unique_ptr<RowContender> make_boost_stream(const Device& device, const RowJob& job) {
    return std::make_unique<BoostStream>(compute::device(opencl::device(device)), job);
}

}  // namespace yoke::bench
