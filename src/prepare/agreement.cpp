#include "prepare/agreement.hpp"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "prepare/eligibility.hpp"

namespace yoke::detail {
namespace {

constexpr std::string_view disagreement_preface = "it could give other results there than on ";

std::string sub_group_difference(const DeviceTable& table, const PreparedLaunch& launch,
                                 std::size_t a, std::size_t b) {
    const std::uint64_t here = launch.kernel->sub_group_size(a, launch.grid);
    const std::uint64_t there = launch.kernel->sub_group_size(b, launch.grid);
    if (here != 0 && there != 0)
        return here == there ? "" : fmt::format("its sub-group size is {}, not {}", here, there);
    const bool are_alike = table.driver(a).driver_identity == table.driver(b).driver_identity;
    return are_alike ? "" : "a driver does not tell its sub-group size";
}

std::string difference_between(const DeviceTable& table, const PreparedLaunch& launch,
                               std::size_t a, std::size_t b) {
    const auto& semantics = launch.kernel->requirements.semantics;
    const std::string_view why = semantics[a].difference(semantics[b]);
    return why.empty() && semantics[a].sub_groups ? sub_group_difference(table, launch, a, b)
                                                  : std::string(why);
}

}  // namespace

std::size_t preferred_device(const DeviceTable& table, const KernelState& kernel,
                             const std::vector<std::size_t>& candidates,
                             const std::function<bool(std::size_t, std::size_t)>& agree) {
    struct Set {
        std::size_t first = 0;
        bool has_share = false;
        bool is_more_exact = false;
        double peak = 0;
    };
    std::vector<Set> sets;
    for (const std::size_t d : candidates) {
        auto set =
            std::ranges::find_if(sets, [&](const Set& each) { return agree(each.first, d); });
        if (set == sets.end()) set = sets.insert(set, {d});
        const Backend& backend = *table.backends[d];
        const bool gains_by_doubles =
            kernel.program.prefers_doubles() || !kernel.requirements.semantics[d].doubles.empty();
        set->has_share |= table.shares.empty() || table.shares[d] > 0;
        set->is_more_exact |= gains_by_doubles && backend.info().has_double;
        set->peak += backend.driver().traits.peak;
    }
    return std::ranges::max(sets, {},
                            [](const Set& set) {
                                return std::tuple(set.has_share, set.is_more_exact, set.peak);
                            })
        .first;
}

void keep_agreeing_devices(const DeviceTable& table, const PreparedLaunch& launch,
                           DeviceSet& devices) {
    std::vector<std::size_t> candidates;
    for (std::size_t d = 0; d < devices.eligible.size(); ++d) {
        if (devices.eligible[d]) candidates.push_back(d);
    }
    devices.disagreeing.clear();
    if (!devices.reference_device) {
        devices.reference_device =
            preferred_device(table, *launch.kernel, candidates, [&](std::size_t a, std::size_t b) {
                return difference_between(table, launch, a, b).empty();
            });
    }
    for (const std::size_t d : candidates) {
        const std::string why = difference_between(table, launch, d, *devices.reference_device);
        if (why.empty()) continue;
        leave_out(table, *launch.kernel, devices, d,
                  fmt::format("{}{}, as {}", disagreement_preface,
                              table.names[*devices.reference_device], why));
        devices.disagreeing.push_back(d);
    }
}

bool turn_to_disagreeing_devices(const DeviceTable& table, const PreparedLaunch& launch,
                                 DeviceSet& devices) {
    if (devices.disagreeing.empty()) return false;
    for (const std::size_t d : devices.disagreeing) devices.eligible[d] = true;
    std::erase_if(devices.ineligible_reasons, [](const std::string& reason) {
        return reason.find(disagreement_preface) != std::string::npos;
    });
    devices.reference_device.reset();
    keep_agreeing_devices(table, launch, devices);
    return true;
}

}  // namespace yoke::detail
