#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "plan/cost.hpp"

namespace yoke::detail {

/// Work that runs whole on one device.
struct PoolTask {
    std::uint64_t kind = 0;  ///< Tasks of one kind learn from each other.
    double items = 1;
    std::vector<bool> eligible;  ///< By device.
    /// By device, or empty: what other launches of its kernels have shown it to take. 0 if unknown.
    std::vector<double> forecasts{};
};

/// Where a task's data lies as its turn comes.
struct Residency {
    std::vector<double> move_seconds;   ///< By device: to bring it what it lacks.
    std::optional<std::size_t> home{};  ///< The device whose own memory has most of it.
    bool is_pending = false;            ///< Home has yet to finish a kernel that it must follow.
};

/// Chooses the device for each of a queue of tasks, as late as it can, and learns how long they
/// take. It reads no clock.
class Placer {
public:
    /// With no depth, a device has as many tasks at once as keep it busy.
    Placer(std::vector<Traits> traits, std::optional<std::size_t> depth, bool in_turn);

    /// Lets a device take tasks, or as many again.
    void add_slot(std::size_t device);
    [[nodiscard]] bool has_slot(std::size_t device) const { return devices_[device].slots > 0; }

    /// Counts a task among those that wait, and could all run at once.
    void expect(const PoolTask& task);

    /// How far ahead a device is to be given tasks.
    enum class Reach : std::uint8_t {
        enough,   ///< To keep it busy until one ends.
        horizon,  ///< And to keep it busy if the host is then slow to wake.
    };

    /// The device for the first that waits, which must be eligible for one with a slot. Nothing if
    /// it had better wait until some other has finished.
    [[nodiscard]] std::optional<std::size_t> place(const PoolTask& task, const Residency& data,
                                                   Reach reach);

    /// `seconds` is how long it kept the device from other tasks.
    void finish(const PoolTask& task, std::size_t device, double seconds, double kernel_seconds);

private:
    struct Amount {
        double tasks = 0;
        double items = 0;

        void add(const PoolTask& task, double times) {
            tasks += times;
            items += times * task.items;
        }
    };
    /// One device's record for one kind.
    struct Record {
        Amount booked{};
        Amount measured{};  ///< Older tasks count for less in this and in the next two.
        double seconds = 0;
        double kernel_seconds = 0;
        bool has_run = false;
        double idle_seconds = 0;  ///< That other devices have spent since it last finished one.
    };
    struct Kind {
        Amount waiting;
        std::vector<Record> records;  ///< By device.
        double unevenness = 1;        ///< The longest task of late, over the mean.
    };
    struct DeviceState {
        std::size_t slots = 0;
        std::size_t tasks = 0;
        double items = 0;
        std::size_t waiting = 0;  ///< The tasks that wait, and could run there.
    };
    /// What a task would mean for one device, in seconds.
    struct Candidate {
        std::size_t device = 0;
        double booked = 0;   ///< For what it has already.
        double own = 0;      ///< For this task.
        double move = 0;     ///< For the task's data.
        double waiting = 0;  ///< For all that waits, this task included.

        [[nodiscard]] double end() const { return booked + move + own; }
    };
    using Candidates = std::vector<Candidate>;

    [[nodiscard]] std::optional<double> seconds_per_item(const Kind& kind,
                                                         std::size_t device) const;
    [[nodiscard]] double seconds(const Kind& kind, std::size_t device, Amount amount) const;
    [[nodiscard]] Candidates candidates(const PoolTask& task, const Residency& data) const;
    [[nodiscard]] bool is_free(const Candidate& candidate, Reach reach) const;
    [[nodiscard]] bool is_worth_waiting_for(const Kind& kind, const Candidate& slow,
                                            const Candidates& all, double fastest) const;
    [[nodiscard]] std::optional<std::size_t> choose(const PoolTask& task, const Residency& data,
                                                    Reach reach) const;
    [[nodiscard]] std::optional<std::size_t> next_in_turn(const PoolTask& task);

    std::vector<Traits> traits_;
    std::optional<std::size_t> depth_;
    bool in_turn_;
    std::vector<DeviceState> devices_;   ///< By device.
    std::vector<std::size_t> rotation_;  ///< A device for each slot, starting with the next.
    std::map<std::uint64_t, Kind> kinds_;
};

}  // namespace yoke::detail
