#include "apps/hosted_application.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include <fmt/core.h>

namespace yoke::bench {
namespace {

/// How far a float may be from the reference's, as a fraction of the largest, where devices that
/// round differently share the work.
constexpr float mixed_device_tolerance = 1e-3F;

bool has_one_kind_of_device(const Machine& machine) {
    const DeviceInfo& lead = machine.lead_device().info();
    return std::ranges::all_of(machine.devices, [&](const Device& device) {
        const DeviceInfo& info = device.info();
        return info.kind == lead.kind && info.platform == lead.platform &&
               (info.kind == DeviceKind::cpu || info.name == lead.name);
    });
}

}  // namespace

const char* const apps_source =
#include "apps.cl.inc"
    ;

float tolerance_on(const Machine& machine) {
    return has_one_kind_of_device(machine) ? 0 : mixed_device_tolerance;
}

void check_answer(const Answer& answer, const Answer& reference, float tolerance) {
    const auto check = [](const auto& values, const auto& expected, const auto& agree) {
        const auto [value, other] = std::ranges::mismatch(values, expected, agree);
        if (value == values.end()) return;
        throw std::runtime_error(fmt::format("element {} is {}, but plain OpenCL gives {}",
                                             value - values.begin(), *value, *other));
    };
    float max_error = 0;
    for (const float value : reference.floats) {
        if (!std::isfinite(value)) throw std::runtime_error("plain OpenCL's answer is not finite");
        max_error = std::max(max_error, tolerance * std::abs(value));
    }
    check(answer.ints, reference.ints, std::equal_to());
    check(answer.floats, reference.floats, [&](float value, float expected) {
        if (tolerance > 0) return std::abs(value - expected) <= max_error;
        return std::bit_cast<std::uint32_t>(value) == std::bit_cast<std::uint32_t>(expected);
    });
}

}  // namespace yoke::bench
