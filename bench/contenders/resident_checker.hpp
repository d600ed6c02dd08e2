#pragma once

#include <cstddef>

#include "contenders/plain_program.hpp"
#include "contenders/resident_contender.hpp"
#include "harness/race.hpp"
#include "jobs/resident_job.hpp"

namespace yoke::bench {

/// Times contenders at a ResidentJob, and holds them to the bits that its launches give one after
/// another in plain OpenCL.
class ResidentChecker {
public:
    /// The reference runs on `device`.
    ResidentChecker(const Device& device, ResidentJob job);

    [[nodiscard]] const ResidentJob& job() const { return job_; }

    /// The job's source, built for that device. Baselines may share it.
    [[nodiscard]] const PlainProgram& program() const { return program_; }

    /// Rounds of a contender that has yet to run, which refer to it and to this object. Only a
    /// thorough one looks at the arrays, as that moves them, and it checks all the runs so far.
    [[nodiscard]] RunRound rounds_of(ResidentContender& contender) const;

private:
    void verify(ResidentContender& contender, std::size_t runs) const;

    ResidentJob job_;
    PlainProgram program_;
};

}  // namespace yoke::bench
