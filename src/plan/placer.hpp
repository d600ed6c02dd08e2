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
    std::uint64_t kind = 0;  ///< Errands of one kind learn from each other.
    double items = 1;
    std::vector<bool> eligible;  ///< By device.
};

/// Where an errand's data lies as its turn comes.
struct Residency {
    std::vector<double> move_seconds;   ///< By device: to bring it what it lacks.
    std::optional<std::size_t> home{};  ///< The device whose own memory has most of it.
    bool is_pending = false;            ///< Home has yet to finish a kernel that it must follow.
};

/// Chooses the device for each of a queue of errands, as late as it can, and learns how long they
/// take. It reads no clock.
class Placer {
public:
    /// With no depth, a device has as many errands at once as keep it busy.
    Placer(std::vector<Traits> traits, std::optional<std::size_t> depth, bool in_turn);

    /// Lets a device take errands, or as many again.
    void add_seat(std::size_t device);
    [[nodiscard]] bool is_seated(std::size_t device) const { return stations_[device].seats > 0; }

    /// Counts an errand among those that wait, and could all run at once.
    void expect(const PoolTask& errand);

    /// How far ahead a device is to be given errands.
    enum class Reach : std::uint8_t {
        enough,   ///< To keep it busy until one ends.
        horizon,  ///< And to keep it busy if the host is then slow to wake.
    };

    /// The device for the first that waits, which must be eligible for one with a seat. Nothing if
    /// it had better wait until some other has finished.
    [[nodiscard]] std::optional<std::size_t> place(const PoolTask& errand, const Residency& data,
                                                   Reach reach);

    /// `seconds` is how long it kept the device from other errands.
    void finish(const PoolTask& errand, std::size_t device, double seconds, double kernel_seconds);

private:
    struct Amount {
        double errands = 0;
        double items = 0;

        void add(const PoolTask& errand, double times) {
            errands += times;
            items += times * errand.items;
        }
    };
    /// One device's dealings with one kind.
    struct Record {
        Amount booked;
        Amount measured;  ///< Older errands count for less in this and in the next two.
        double seconds = 0;
        double kernel_seconds = 0;
        bool has_run = false;
        double idle_seconds = 0;  ///< That other devices have spent since it last finished one.
    };
    struct Kind {
        Amount waiting;
        std::vector<Record> records;  ///< By device.
        double unevenness = 1;        ///< The longest errand of late, over the mean.
    };
    struct Station {
        std::size_t seats = 0;
        std::size_t errands = 0;
        double items = 0;
        std::size_t suitors = 0;  ///< The errands that wait, and could run there.
    };
    /// What an errand would mean for one device, in seconds.
    struct Candidate {
        std::size_t device = 0;
        double booked = 0;   ///< For what it has already.
        double own = 0;      ///< For this errand.
        double move = 0;     ///< For the errand's data.
        double waiting = 0;  ///< For all that waits, this errand included.

        [[nodiscard]] double end() const { return booked + move + own; }
    };
    using Candidates = std::vector<Candidate>;

    [[nodiscard]] std::optional<double> pace(const Kind& kind, std::size_t device) const;
    [[nodiscard]] double seconds(const Kind& kind, std::size_t device, Amount amount) const;
    [[nodiscard]] Candidates offers(const PoolTask& errand, const Residency& data) const;
    [[nodiscard]] bool is_free(const Candidate& offer, Reach reach) const;
    [[nodiscard]] bool is_worth_waiting_for(const Kind& kind, const Candidate& slow,
                                            const Candidates& all, double fastest) const;
    [[nodiscard]] std::optional<std::size_t> choose(const PoolTask& errand, const Residency& data,
                                                    Reach reach) const;
    [[nodiscard]] std::optional<std::size_t> next_in_turn(const PoolTask& errand);

    std::vector<Traits> traits_;
    std::optional<std::size_t> depth_;
    bool in_turn_;
    std::vector<Station> stations_;   ///< By device.
    std::vector<std::size_t> turns_;  ///< A device for each seat, starting with the next.
    std::map<std::uint64_t, Kind> kinds_;
};

}  // namespace yoke::detail
