#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace yoke {

namespace detail {
class DeviceSource;
struct Internals;
}  // namespace detail

enum class DeviceKind : std::uint8_t { cpu, gpu, accelerator };

/// "cpu", "gpu" or "accelerator".
[[nodiscard]] std::string_view to_string(DeviceKind kind);

/// What a device is, and its limits. Memory is in bytes.
struct DeviceInfo {
    std::string name;
    std::string vendor;
    std::string platform;
    std::string version;  ///< Of OpenCL, as the device words it.
    std::string driver;   ///< The driver's version.
    DeviceKind kind = DeviceKind::cpu;
    std::size_t compute_units = 1;
    std::size_t clock_mhz = 0;
    bool shares_host_memory = false;
    bool has_double = false;
    std::uint64_t global_memory = 0;
    std::uint64_t max_allocation = 0;
    std::uint64_t local_memory = 0;
    std::uint64_t constant_memory = 0;  ///< The largest `constant` argument.
    std::uint64_t max_group_size = 1;
    std::array<std::uint64_t, 3> max_group_sizes{1, 1, 1};  ///< In each dimension.
    std::string uuid;  ///< In hexadecimal; empty if the driver gives none.
    /// Such as "0000:65:00.0"; empty if the driver gives none.
    std::string pci_address;
    std::string host;      ///< The name of the machine that it is in.
    std::size_t rank = 0;  ///< Of the process that serves it, in a cluster.
};

class Devices;

/// A device that a Runtime can be made on. Holding one costs nothing.
class Device {
public:
    [[nodiscard]] const DeviceInfo& info() const;
    [[nodiscard]] const std::string& name() const { return info().name; }

    /// Cuts a CPU into `parts` devices, whose numbers of cores differ by at most one.
    [[nodiscard]] Devices partition(std::size_t parts) const;

    /// A part of a CPU, which leaves its other cores free.
    [[nodiscard]] Device with_cores(std::size_t cores) const;

    friend bool operator==(const Device&, const Device&) = default;

private:
    friend struct detail::Internals;
    explicit Device(std::shared_ptr<const detail::DeviceSource> source)
        : source_(std::move(source)) {}

    std::shared_ptr<const detail::DeviceSource> source_;
    std::size_t repeat_ = 0;  ///< Tells apart the entries of a runtime that lists a device again.
};

/// A driver, platform or device that is not used.
struct Skipped {
    std::string name;
    std::string reason;
};

/// A device's result in Devices::ranking().
struct Ranking {
    Device device;
    double interactions_per_second = 0;  ///< Zero if the run failed.
    std::string error;                   ///< Why it failed, or empty.
};

/// An ordered list of devices. One that is listed twice acts as two, each with its own memory.
///
///     Devices::all().select("gpu") + Devices::all().select("cpu")[0].with_cores(4)
class Devices {
public:
    Devices() = default;
    Devices(std::initializer_list<Device> devices) : devices_(devices) {}
    Devices(const Device& device) : devices_{device} {}
    explicit Devices(std::vector<Device> devices) : devices_(std::move(devices)) {}

    /// Every usable device of every platform, in the loader's order. It may be empty. Hardware
    /// that several platforms offer is listed once, but select() can name the others.
    [[nodiscard]] static Devices all();

    /// What all() left out, and why.
    [[nodiscard]] static std::vector<Skipped> skipped();

    /// Picks by a comma-separated list of indices, kinds ("gpu") and parts of a device's, vendor's
    /// or platform's name. "/N" after one cuts it into N parts. Throws if one matches nothing.
    [[nodiscard]] Devices select(std::string_view selector) const;

    [[nodiscard]] Devices filter(const std::function<bool(const DeviceInfo&)>& keep) const;

    /// The first `count` devices, or all if there are fewer.
    [[nodiscard]] Devices first(std::size_t count) const;

    /// Largest key first: `sorted_by(&DeviceInfo::global_memory)`. Ties keep their order.
    template <class Key>
    [[nodiscard]] Devices sorted_by(Key key) const {
        std::vector<Device> sorted = devices_;
        std::stable_sort(sorted.begin(), sorted.end(), [&](const Device& a, const Device& b) {
            return std::invoke(key, b.info()) < std::invoke(key, a.info());
        });
        return Devices(std::move(sorted));
    }

    /// Times an n-body step on each device, compilation aside, and checks its answer.
    /// Fastest first; devices that fail come last.
    [[nodiscard]] std::vector<Ranking> ranking() const;

    /// The devices that pass ranking(), in its order.
    [[nodiscard]] Devices fastest_first() const;

    /// Throws if there is no such index.
    [[nodiscard]] const Device& operator[](std::size_t index) const;
    [[nodiscard]] std::size_t size() const { return devices_.size(); }
    [[nodiscard]] bool empty() const { return devices_.empty(); }
    [[nodiscard]] auto begin() const { return devices_.begin(); }
    [[nodiscard]] auto end() const { return devices_.end(); }

private:
    std::vector<Device> devices_;
    std::vector<Device> duplicates_;  ///< The same hardware on other platforms. Only all() has any.
};

/// The devices of `a`, then those of `b`.
[[nodiscard]] Devices operator+(const Devices& a, const Devices& b);

}  // namespace yoke
