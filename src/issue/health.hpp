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

/// Which devices have failed, and which are no longer given work. The scheduler's lock guards it.
class Health {
public:
    explicit Health(std::size_t devices) : records_(devices) {}

    /// When something happened to a device.
    struct Moment {
        std::chrono::steady_clock::time_point time;
        std::uint64_t kernels_run = 0;  ///< Commands that it had completed.
    };

    /// Counts a failure that was the device's own, in the kernel with that id or, for 0, in none.
    /// Only failures that come close together, in both time and work, add up.
    void record_failure(std::size_t device, std::uint64_t kernel, std::string cause, Moment now);
    /// Unless it is the last.
    void retire(std::size_t device, std::string cause);
    void count_redone(std::size_t device, std::uint64_t items) { records_[device].redone += items; }

    [[nodiscard]] bool is_retired(std::size_t device) const { return records_[device].retired; }
    /// Why the kernel is kept off the device, or empty if it is not.
    [[nodiscard]] std::string exclusion_reason(std::size_t device, std::uint64_t kernel) const;
    [[nodiscard]] bool has_exclusions() const { return has_exclusions_; }

    void add_to(std::vector<DeviceReport>& totals) const;

private:
    struct Incident {
        std::uint64_t kernel = 0;
        Moment moment;
    };
    struct Record {
        std::vector<Incident> recent;
        std::set<std::uint64_t> excluded_kernels;
        bool retired = false;
        std::string cause;
        std::uint64_t redone = 0;
    };

    std::vector<Record> records_;
    bool has_exclusions_ = false;
};

}  // namespace yoke::detail
