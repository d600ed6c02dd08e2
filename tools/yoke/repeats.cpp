#include "repeats.hpp"

#include <fmt/core.h>

#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "progress.hpp"

namespace yoke::cli {
namespace {

/// Sequence::run() gives its event only once all its rounds are queued, which for very many is
/// near their end. So where progress is shown, they go in at most a hundred runs.
std::uint64_t rounds_per_run(std::uint64_t rounds) {
    constexpr std::uint64_t unit = 1024;
    constexpr std::uint64_t max_runs = 100;
    return Console::is_terminal() ? (rounds / unit / max_runs + 1) * unit : rounds;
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

    /// Unset until a run is queued.
    [[nodiscard]] std::optional<double> fraction_of(std::uint64_t rounds) const {
        const std::lock_guard lock(mutex_);
        if (runs_.empty() && rounds_taken_ == 0) return std::nullopt;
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
    const std::uint64_t each = rounds_per_run(rounds);
    const std::uint64_t first = (rounds - 1) % each + 1;
    runs.add(sequence.run(first), first);
    Report report;
    for (std::uint64_t queued = first; queued < rounds; queued += each) {
        // The next is queued first, so that the devices stay busy.
        runs.add(sequence.run(each), each);
        report = with_earlier_items(runs.take_report(), report);
    }
    report = with_earlier_items(runs.take_report(), report);
    if (first < rounds) report.reason.insert(0, fmt::format("in the last {} rounds, ", each));
    return report;
}

}  // namespace yoke::cli
