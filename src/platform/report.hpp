#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/report.hpp>

#include "exec/job.hpp"

namespace yoke::detail::platform {

/// What each kernel's launches did, for YOKE_REPORT. Any thread may use it.
class LaunchReport {
public:
    /// With an empty path it is off.
    LaunchReport(std::filesystem::path file, Devices devices)
        : file_(std::move(file)), devices_(std::move(devices)) {}

    void add(const JobPtr& launch);

    /// Adds the launches that have ended since the last call to the file, which the program's other
    /// processes may have written too. `totals` are the runtime's so far.
    void save(const std::vector<DeviceReport>& totals);

private:
    struct KernelFigures {
        std::uint64_t launches = 0;
        std::uint64_t divided = 0;
        std::uint64_t streamed = 0;
        std::vector<DeviceReport> devices;
        /// The largest launch that was divided, and that was not. Their words take a while to make.
        JobPtr largest_divided;
        JobPtr largest_whole;
    };

    void count_ended();
    void count(const JobPtr& launch);

    const std::filesystem::path file_;
    const Devices devices_;
    std::mutex mutex_;  ///< Guards what follows.
    std::deque<JobPtr> running_;
    std::map<std::string, KernelFigures> kernels_;
    std::vector<DeviceReport> saved_totals_;
};

}  // namespace yoke::detail::platform
