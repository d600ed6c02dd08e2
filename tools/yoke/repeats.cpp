#include "repeats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "progress.hpp"

namespace yoke::cli {
namespace {

/// Shorter runs would not fold.
constexpr std::uint64_t min_run = 8;

/// About a second's worth, going by the report of one round; but at least a hundredth of them all.
std::uint64_t rounds_per_run(const Report& one_round, std::uint64_t rounds) {
    constexpr double launch_seconds = 1e-5;
    constexpr std::uint64_t max_runs = 100;
    double seconds = launch_seconds;
    for (const DeviceReport& device : one_round.devices) {
        seconds = std::max(seconds, device.kernel_seconds);
    }
    const std::uint64_t wanted =
        std::max(static_cast<std::uint64_t>(1 / seconds), rounds / max_runs);
    return (wanted / min_run + 1) * min_run;
}

/// The runs that are queued, of which another thread may ask the progress.
class QueuedRuns {
public:
    void add(Event event, std::uint64_t rounds) {
        const std::lock_guard lock(mutex_);
        runs_.push_back({std::move(event), rounds});
    }

    /// Waits for the oldest, and forgets it.
    Report take_report() {
        Report report = runs_.front().event.report();
        const std::lock_guard lock(mutex_);
        rounds_taken_ += runs_.front().rounds;
        runs_.pop_front();
        return report;
    }

    [[nodiscard]] double fraction_of(std::uint64_t rounds) const {
        const std::lock_guard lock(mutex_);
        auto done = static_cast<double>(rounds_taken_);
        for (const Run& run : runs_) done += run.event.progress() * static_cast<double>(run.rounds);
        return done / static_cast<double>(rounds);
    }

private:
    struct Run {
        Event event;
        std::uint64_t rounds = 0;
    };

    mutable std::mutex mutex_;
    std::deque<Run> runs_;
    std::uint64_t rounds_taken_ = 0;
};

Report with_earlier_items(Report report, const Report& earlier) {
    double items = 0;
    for (std::size_t d = 0; d < earlier.devices.size(); ++d) {
        report.devices[d].items += earlier.devices[d].items;
        items += static_cast<double>(report.devices[d].items);
    }
    if (items == 0) return report;
    for (DeviceReport& device : report.devices) {
        device.share = static_cast<double>(device.items) / items;
    }
    return report;
}

}  // namespace

Report run_rounds(const Sequence& sequence, std::uint64_t rounds, const std::string& name,
                  Console& console) {
    QueuedRuns runs;
    const Progress progress(console, [&] {
        return Progress::Status{"Running " + name, runs.fraction_of(rounds)};
    });
    // Sequence::run() gives its event only once all its rounds are queued, which may be near their
    // end. So where progress is shown, they go in several runs.
    const std::uint64_t first = Console::is_terminal() && rounds > min_run ? 1 : rounds;
    runs.add(sequence.run(first), first);
    Report report = runs.take_report();
    if (first == rounds) return report;

    const std::uint64_t rest = rounds - first;
    const std::uint64_t each = std::min(rounds_per_run(report, rest), rest);
    const std::uint64_t odd = (rest - 1) % each + 1;
    runs.add(sequence.run(odd), odd);
    for (std::uint64_t queued = odd; queued < rest; queued += each) {
        // The next is queued first, so that the devices stay busy.
        runs.add(sequence.run(each), each);
        report = with_earlier_items(runs.take_report(), report);
    }
    report = with_earlier_items(runs.take_report(), report);
    report.reason.insert(0, fmt::format("of the last {} repeats: ", each));
    return report;
}

}  // namespace yoke::cli
