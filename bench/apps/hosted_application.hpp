#pragma once

#include <limits>
#include <memory>
#include <utility>

#include "apps/application.hpp"
#include "harness/race.hpp"

namespace yoke::bench {

extern const char* const apps_source;

/// How far yoke's floats may be from plain OpenCL's, as a fraction of the largest.
[[nodiscard]] float tolerance_on(const Machine& machine);

/// Throws unless they agree. With no tolerance, floats must have the same bits.
void check_answer(const Answer& answer, const Answer& reference, float tolerance);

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

}  // namespace yoke::bench
