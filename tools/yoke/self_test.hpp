#pragma once

#include <string>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/options.hpp>

namespace yoke::cli {

struct TestResult {
    std::string name;
    std::string devices;  ///< The index of the device that it ran on, or "all".
    std::string error;    ///< Empty if it passed.
};

/// Tests buffers, a streaming add and an n-body step on each device, then the add on all together.
[[nodiscard]] std::vector<TestResult> self_test(const Devices& devices, Options options);

}  // namespace yoke::cli
