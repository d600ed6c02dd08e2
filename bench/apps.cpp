#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "apps/application.hpp"
#include "benchmarks.hpp"
#include "harness/race.hpp"

namespace yoke::bench {
namespace {

constexpr const char* apps_source =
#include "apps.cl.inc"
    ;

/// How far a float may be from the reference's, as a fraction of the largest, where devices that
/// round differently share the work.
constexpr float mixed_device_tolerance = 1e-3F;

/// With no tolerance, floats must have the same bits.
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

/// An application on one host. It is run once when this is made.
class HostedApplication {
public:
    HostedApplication(const Application& application, const Machine& machine,
                      decltype(make_yoke_host)& make_host)
        : application_(application) {
        const double start_up = seconds_of([&] { host_ = make_host(machine, apps_source); });
        first_seconds_ = start_up + run();
    }

    /// The time of start-up and the first run together.
    double first_seconds() const { return first_seconds_; }

    /// The latest run's.
    const Answer& answer() const { return answer_; }

    /// Each round checks its answer, and the first also checks that of the first run.
    RunRound rounds(const Answer& reference, float tolerance = 0) {
        return [this, &reference, tolerance, is_first = true](Check) mutable {
            if (std::exchange(is_first, false)) check_answer(answer_, reference, tolerance);
            const double seconds = run();
            check_answer(answer_, reference, tolerance);
            return seconds;
        };
    }

private:
    double run() {
        answer_.floats.assign(application_.floats, std::numeric_limits<float>::quiet_NaN());
        answer_.ints.assign(application_.ints, std::numeric_limits<int>::min());
        return seconds_of([&] {
            application_.run(*host_, answer_);
            host_->clear();
        });
    }

    const Application& application_;
    std::unique_ptr<Host> host_;
    Answer answer_;
    double first_seconds_ = 0;
};

bool has_one_kind_of_device(const Machine& machine) {
    const DeviceInfo& lead = machine.lead_device().info();
    return std::ranges::all_of(machine.devices, [&](const Device& device) {
        const DeviceInfo& info = device.info();
        return info.kind == lead.kind && info.platform == lead.platform &&
               (info.kind == DeviceKind::cpu || info.name == lead.name);
    });
}

Result race_hosts(const Application& application, const Machine& machine) {
    HostedApplication plain(application, machine, make_plain_host);
    HostedApplication tuned(application, machine, make_tuned_host);
    HostedApplication yoke(application, machine, make_yoke_host);
    const Answer reference = plain.answer();
    const float tolerance = has_one_kind_of_device(machine) ? 0 : mixed_device_tolerance;

    Result result;
    result.timings = race(machine, yoke.rounds(reference, tolerance),
                          {{"plain", plain.rounds(reference)}, {"tuned", tuned.rounds(reference)}},
                          {.settling_rounds = 1, .turns = machine.pick(1, 5, 5)});
    if (tolerance > 0) {
        const HostedApplication alone(application, machine.gpu_only(), make_yoke_host);
        check_answer(alone.answer(), reference, 0);
    }
    result.expect_within(1.1, "plain");
    result.targets.push_back({"with start-up, yoke's first run / plain's",
                              yoke.first_seconds() / plain.first_seconds(), 1.3});
    result.facts["devices"] = machine.devices.size();
    result.facts["first_seconds"] = {{"yoke", yoke.first_seconds()},
                                     {"plain", plain.first_seconds()},
                                     {"tuned", tuned.first_seconds()}};
    return result;
}

}  // namespace

std::vector<Case> apps_cases() {
    const auto make_case = [](const char* name, Application (*make)(const Machine&)) {
        return Case{name, [make](const Machine& machine) {
                        return race_hosts(make(machine), machine.with_whole_cpu());
                    }};
    };
    return {make_case("product", product_app),     make_case("elimination", elimination_app),
            make_case("gradients", gradients_app), make_case("multigrid", multigrid_app),
            make_case("wave", wave_app),           make_case("alignment", alignment_app),
            make_case("search", search_app),       make_case("sort", sort_app),
            make_case("kmeans", kmeans_app),       make_case("batches", batches_app),
            make_case("frames", frames_app)};
}

}  // namespace yoke::bench
