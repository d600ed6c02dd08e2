#include "devices_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include <yoke/yoke.hpp>

#include "json.hpp"
#include "self_test.hpp"

namespace yoke::cli {
namespace {

struct Entry {
    std::size_t index = 0;
    DeviceInfo info;
    std::optional<Ranking> ranking{};
};

struct Listing {
    std::vector<Entry> entries;
    std::vector<Skipped> skipped;
    std::vector<TestResult> tests;
    bool is_of_cluster = false;
};

std::vector<Entry> make_entries(const Devices& devices, bool rank) {
    std::vector<Entry> entries;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        Entry& entry = entries.emplace_back(Entry{i, devices[i].info()});
        if (rank) entry.ranking = Devices(devices[i]).ranking().front();
    }
    std::ranges::stable_sort(entries, std::greater(), [](const Entry& entry) {
        return entry.ranking ? entry.ranking->interactions_per_second : 0;
    });
    return entries;
}

std::string format_bytes(std::uint64_t bytes) {
    const auto value = static_cast<double>(bytes);
    if (bytes >= 1 << 30) return fmt::format("{:.1f} GiB", value / (1 << 30));
    if (bytes >= 1 << 20) return fmt::format("{:.0f} MiB", value / (1 << 20));
    return fmt::format("{:.0f} KiB", value / (1 << 10));
}

void print(const Entry& entry, bool with_host, std::ostream& out) {
    const DeviceInfo& info = entry.info;
    const auto row = [&](std::string_view label, const std::string& text) {
        out << fmt::format("   {:<9} {}\n", label, text);
    };
    out << fmt::format("{:<2} {} ({})\n", entry.index, info.name, to_string(info.kind));
    if (with_host) row("host", fmt::format("{}, rank {}", info.host, info.rank));
    row("platform", fmt::format("{}, driver {}", info.platform, info.driver));
    row("compute",
        fmt::format("{} units at {} MHz, work-groups of up to {}, {}", info.compute_units,
                    info.clock_mhz, info.max_group_size, info.has_double ? "double" : "no double"));
    row("memory",
        fmt::format("{}{}, {} in one allocation, {} local", format_bytes(info.global_memory),
                    info.shares_host_memory ? " shared with the host" : "",
                    format_bytes(info.max_allocation), format_bytes(info.local_memory)));
    if (!entry.ranking) return;
    row("n-body", entry.ranking->error.empty()
                      ? fmt::format("{:.0f} million interactions a second",
                                    entry.ranking->interactions_per_second / 1e6)
                      : "failed: " + entry.ranking->error);
}

void print(const Listing& listing, std::ostream& out) {
    for (const Entry& entry : listing.entries) print(entry, listing.is_of_cluster, out);
    for (const Skipped& skipped : listing.skipped) {
        out << fmt::format("skipped {}: {}\n", skipped.name, skipped.reason);
    }
    if (!listing.tests.empty()) out << "\ndevice  test           result\n";
    for (const TestResult& test : listing.tests) {
        out << fmt::format("{:<7} {:<14} {}\n", test.devices, test.name,
                           test.error.empty() ? "passed" : "FAILED: " + test.error);
    }
}

Json to_json(const Entry& entry) {
    const DeviceInfo& info = entry.info;
    Json json{{"index", entry.index},
              {"name", info.name},
              {"kind", to_string(info.kind)},
              {"host", info.host},
              {"rank", info.rank},
              {"vendor", info.vendor},
              {"platform", info.platform},
              {"version", info.version},
              {"driver", info.driver},
              {"compute_units", info.compute_units},
              {"clock_mhz", info.clock_mhz},
              {"shares_host_memory", info.shares_host_memory},
              {"has_double", info.has_double},
              {"global_memory", info.global_memory},
              {"max_allocation", info.max_allocation},
              {"local_memory", info.local_memory},
              {"constant_memory", info.constant_memory},
              {"max_group_size", info.max_group_size},
              {"max_group_sizes", info.max_group_sizes}};
    if (entry.ranking) {
        json["interactions_per_second"] = entry.ranking->interactions_per_second;
        if (!entry.ranking->error.empty()) json["error"] = entry.ranking->error;
    }
    return json;
}

Json to_json(const Listing& listing) {
    Json json{{"devices", Json::array()}, {"skipped", Json::array()}};
    for (const Entry& entry : listing.entries) json["devices"].push_back(to_json(entry));
    for (const Skipped& skipped : listing.skipped) {
        json["skipped"].push_back({{"name", skipped.name}, {"reason", skipped.reason}});
    }
    for (const TestResult& test : listing.tests) {
        Json result{{"name", test.name}, {"devices", test.devices}, {"passed", test.error.empty()}};
        if (!test.error.empty()) result["error"] = test.error;
        json["tests"].push_back(result);
    }
    return json;
}

}  // namespace

void list_devices(const DevicesRequest& request, const std::optional<ClusterDevices>& cluster,
                  Options options, std::ostream& out) {
    // Shares that are meant for other devices must not stand in the way of a listing.
    options.shares = std::vector<double>();
    const Devices devices = cluster ? cluster->devices : Runtime(options).devices();

    const Listing listing{make_entries(devices, request.rank),
                          cluster ? cluster->skipped : Devices::skipped(),
                          request.test ? self_test(devices, options) : std::vector<TestResult>(),
                          cluster.has_value()};
    if (request.json) {
        out << to_text(to_json(listing));
    } else {
        print(listing, out);
    }

    const auto failures = std::ranges::count_if(
        listing.tests, [](const TestResult& test) { return !test.error.empty(); });
    if (failures > 0) {
        throw Error(fmt::format("{} of {} self-tests failed", failures, listing.tests.size()));
    }
}

}  // namespace yoke::cli
