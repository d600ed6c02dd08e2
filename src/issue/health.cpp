#include "issue/health.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

constexpr std::size_t max_failures = 3;
/// Fewer, so that one kernel which does not suit a device cannot retire it.
constexpr std::ptrdiff_t max_failures_of_a_kernel = 2;
/// A failure is forgotten after either.
constexpr std::uint64_t forgetting_kernels = 32;
constexpr std::chrono::minutes forgetting_time(1);

}  // namespace

void Health::record_failure(std::size_t device, std::uint64_t kernel, std::string cause,
                            Moment now) {
    Record& record = records_[device];
    if (record.excluded_kernels.contains(kernel)) return;  // It was queued before it was kept off.
    std::erase_if(record.recent, [&](const Incident& earlier) {
        return now.kernels_run - earlier.moment.kernels_run >= forgetting_kernels ||
               now.time - earlier.moment.time >= forgetting_time;
    });
    record.recent.push_back({kernel, now});
    record.cause = std::move(cause);
    if (kernel != 0 &&
        std::ranges::count(record.recent, kernel, &Incident::kernel) == max_failures_of_a_kernel) {
        record.excluded_kernels.insert(kernel);
        has_exclusions_ = true;
    }
    if (record.recent.size() >= max_failures) retire(device, record.cause);
}

void Health::retire(std::size_t device, std::string cause) {
    Record& record = records_[device];
    record.cause = std::move(cause);
    if (record.retired || std::ranges::count(records_, false, &Record::retired) == 1) return;
    record.retired = true;
    has_exclusions_ = true;
}

std::string Health::exclusion_reason(std::size_t device, std::uint64_t kernel) const {
    const Record& record = records_[device];
    if (record.retired) return "it is retired, after this failure: " + record.cause;
    if (!record.excluded_kernels.contains(kernel)) return {};
    return "the kernel keeps failing there: " + record.cause;
}

void Health::add_to(std::vector<DeviceReport>& totals) const {
    for (std::size_t d = 0; d < totals.size(); ++d) {
        totals[d].redone = records_[d].redone;
        totals[d].retired = records_[d].retired;
        if (totals[d].failure.empty()) totals[d].failure = records_[d].cause;
    }
}

}  // namespace yoke::detail
