#include "runtime/health.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

constexpr unsigned most_strikes = 3;
/// Fewer, so that one kernel which does not suit a device cannot retire it.
constexpr unsigned most_strikes_of_a_kernel = 2;

}  // namespace

void Health::strike(std::size_t device, const std::string& kernel, std::string cause) {
    Record& record = records_[device];
    if (!kernel.empty()) {
        const unsigned strikes = ++record.strikes_by_kernel[kernel];
        if (strikes > most_strikes_of_a_kernel) return;  // It was queued before it was kept off.
        if (strikes == most_strikes_of_a_kernel) ++revision_;
    }
    record.cause = std::move(cause);
    if (++record.strikes >= most_strikes) retire(device, record.cause);
}

void Health::retire(std::size_t device, std::string cause) {
    Record& record = records_[device];
    record.cause = std::move(cause);
    if (record.retired || std::ranges::count(records_, false, &Record::retired) == 1) return;
    record.retired = true;
    ++revision_;
}

std::string Health::objection(std::size_t device, std::string_view kernel) const {
    const Record& record = records_[device];
    if (record.retired) return "it is retired, after this failure: " + record.cause;
    const auto strikes = record.strikes_by_kernel.find(kernel);
    if (strikes == record.strikes_by_kernel.end() || strikes->second < most_strikes_of_a_kernel)
        return {};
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
