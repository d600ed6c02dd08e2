#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "contenders/plain_program.hpp"
#include "contenders/resident_contender.hpp"
#include "jobs/resident_job.hpp"

namespace yoke::bench {

/// A ResidentJob in plain OpenCL on one device. Launches are bare: they take no events, and all
/// their arguments are set beforehand.
class PlainResident final : public ResidentContender {
public:
    enum class Wait : std::uint8_t { at_the_end, after_each_launch };

    /// `program` is of the job's source. Steps are dealt to the queues in turn, so more than one
    /// queue needs steps that share no array.
    PlainResident(const PlainProgram& program, const ResidentJob& job, std::size_t queues = 1,
                  Wait wait = Wait::at_the_end);

    void run() override;
    [[nodiscard]] std::vector<float> fetch(std::size_t array) override;

private:
    [[nodiscard]] const cl::Buffer& buffer(std::size_t array, bool swapped) const;

    ResidentJob job_;
    Wait wait_;
    std::vector<cl::CommandQueue> queues_;
    std::vector<cl::Buffer> buffers_;
    std::array<std::vector<cl::Kernel>, 2> kernels_;  ///< By `swapped_`, then by step.
    bool swapped_ = false;
};

}  // namespace yoke::bench
