#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/report.hpp>

namespace yoke::detail {

/// Which devices have failed, and which are no longer given work. The runtime's mutex guards it.
class Health {
public:
    explicit Health(std::size_t devices) : records_(devices) {}

    /// When something happened to a device.
    struct Moment {
        std::chrono::steady_clock::time_point time;
        std::uint64_t kernels_run = 0;  ///< Commands that it had completed.
    };

    /// Counts a failure that was the device's own, in that kernel or else in none. Only failures
    /// that come close together, in both time and work, add up.
    void record_failure(std::size_t device, const std::string& kernel, std::string cause,
                        Moment now);
    /// Unless it is the last.
    void retire(std::size_t device, std::string cause);
    void count_redone(std::size_t device, std::uint64_t items) { records_[device].redone += items; }

    [[nodiscard]] bool is_retired(std::size_t device) const { return records_[device].retired; }
    /// Why the kernel is kept off the device, or empty if it is not.
    [[nodiscard]] std::string objection(std::size_t device, std::string_view kernel) const;
    /// Zero until there is any objection. It changes with each new one.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    void add_to(std::vector<DeviceReport>& totals) const;

private:
    struct Incident {
        std::string kernel;
        Moment moment;
    };
    struct Record {
        std::vector<Incident> recent;
        std::set<std::string, std::less<>> excluded_kernels;
        bool retired = false;
        std::string cause;
        std::uint64_t redone = 0;
    };

    std::vector<Record> records_;
    std::uint64_t revision_ = 0;
};

}  // namespace yoke::detail
