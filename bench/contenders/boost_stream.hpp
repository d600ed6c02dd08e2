#pragma once

#include <memory>

#include <yoke/device.hpp>

#include "contenders/row_contender.hpp"

namespace yoke::bench {

/// A stream_job() in Boost.Compute: copy, transform, copy, with device vectors that are made once.
[[nodiscard]] std::unique_ptr<RowContender> make_boost_stream(const Device& device,
                                                              const RowJob& job);

}  // namespace yoke::bench
