#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <vector>

#include "plan/balancer.hpp"

namespace yoke::detail {

/// An imaginary device. Its `traits` are what it claims, and the rest is the truth.
struct SimulatedDevice {
    double item_seconds = 1e-8;
    double byte_seconds = 0;     ///< Each way. Zero if it works in place.
    double fixed_seconds = 0;    ///< For each piece.
    double stall_seconds = 0;    ///< Before its first piece ever, and hidden from its own clock.
    double crowding = 1;         ///< How much slower it is beside another device.
    double hidden_crowding = 0;  ///< Idle time that sharing adds, as a part of its kernels' time.
    Traits traits{.launch_seconds = 10e-6};
};

/// An array that launches update, and that stays on the devices between them.
struct SimulatedArray {
    static constexpr double bytes_per_item = 4;

    std::map<std::size_t, Region> units;  ///< By the device that has them.
    std::uint64_t moved_units = 0;
};

/// Runs launches on imaginary devices, in imaginary time.
class Simulation {
public:
    struct Outcome {
        double seconds = 0;
        std::vector<double> shares;
        bool dynamic = false;
        int pieces = 0;
    };

    explicit Simulation(std::vector<SimulatedDevice> machine);

    /// Throws if the plan does not run each unit exactly once.
    Outcome launch();

    /// The last of several.
    Outcome launch(int count);

    std::vector<SimulatedDevice> devices;
    std::uint64_t units = 4096;
    double items_per_unit = 256;
    double bytes_per_item = 0;  ///< Streamed each way in every launch.
    bool divisible = true;
    double noise = 0;  ///< Each piece takes up to this fraction longer.
    /// The work in a unit at a place from 0 to 1 in the range.
    std::function<double(double)> weight = [](double) { return 1.0; };
    std::shared_ptr<SimulatedArray> array;  ///< If there is one. Simulations may share it.
    std::shared_ptr<Partition> partition = std::make_shared<Partition>();

private:
    struct Run;

    [[nodiscard]] LaunchCost launch_cost() const;
    double bring_array(std::size_t device, Interval piece);
    double start_piece(Run& run, std::size_t device, Interval piece, double now);
    void run_dynamic(Run& run, const Plan& plan);

    Balancer balancer_;
    std::vector<bool> warm_;
    std::mt19937 random_{1};
};

}  // namespace yoke::detail
