#pragma once

// An OpenCL layer that makes each of PoCL's devices act as a device of another driver.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace yoke::test {

/// One platform with one device. By default it is PoCL's CPU as it is.
struct SimulatedDriver {
    std::string platform = "Portable Computing Language";
    std::string device{};   ///< Its name, if not the real one.
    std::string version{};  ///< The driver's, if not the real one.
    bool lists_device = true;
    bool is_gpu = false;
    bool is_discrete = false;
    bool has_double = true;
    bool rounds_correctly = true;
    bool can_be_cut = true;
    bool has_dead_clock = false;  ///< Every command starts at 2 ns and ends at 3.
    bool needs_a_parameter = false;
    bool truncates_offsets = false;  ///< To 32 bits.
    bool skips_kernels = false;      ///< For ranges that would take too long.
    int lost_builds = 0;  ///< So many fail, as PoCL's do when another process has the cache entry.
    std::size_t stated_group_size = 0;
    std::size_t sub_group_size = 0;
    /// It copies host memory unless its address and its size are multiples of this.
    std::size_t in_place_multiple = 1;
    std::uint8_t uuid = 0;     ///< Each of its bytes.
    std::uint8_t pci_bus = 0;  ///< Told only by AMD's query.
    std::string predefined{};  ///< Goes before every source.
    std::function<void()> before_unmap{};

    // What it has been asked to do.
    struct Command {
        std::array<std::size_t, 3> offset{}, size{1, 1, 1}, group{1, 1, 1};
    };
    std::vector<Command> commands{};
    std::vector<std::string> sources{};
    std::vector<std::string> flags{};
    std::vector<std::size_t> mapped_bytes{};
};

struct Simulation {
    bool is_loaded = false;
    /// At most one for each of PoCL's devices. Change it only while no runtime lives.
    std::vector<SimulatedDriver> drivers;
};

Simulation& simulation();

/// How many drivers can be simulated at once. The layer must be loaded.
std::size_t simulation_capacity();

}  // namespace yoke::test
