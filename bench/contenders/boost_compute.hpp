#pragma once

#include <memory>

#include <yoke/device.hpp>

#include "contenders/resident_contender.hpp"
#include "contenders/row_contender.hpp"
#include "jobs/resident_job.hpp"

namespace yoke::bench {

/// A stream_job() in Boost.Compute: copy, transform, copy, with device vectors that are made once.
[[nodiscard]] std::unique_ptr<RowContender> make_boost_stream(const Device& device,
                                                              const RowJob& job);

/// An accumulate_job() in Boost.Compute, on the job's own kernel with its arguments set once.
[[nodiscard]] std::unique_ptr<ResidentContender> make_boost_loop(const Device& device,
                                                                 const ResidentJob& job);

}  // namespace yoke::bench
