#include "platform/report.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include <nlohmann/json.hpp>

#include "issue/launch_job.hpp"
#include "platform/error.hpp"

namespace yoke::detail::platform {
namespace {

using Json = nlohmann::ordered_json;

/// The entry of a list that has this name, which is added if need be.
Json& named_entry(Json& list, const std::string& name) {
    for (Json& entry : list) {
        if (entry.at("name") == name) return entry;
    }
    return list.emplace_back(Json{{"name", name}});
}

template <class Number>
void add_to(Json& entry, const char* key, Number more) {
    entry[key] = entry.value(key, Number{}) + more;
}

/// Adds `now` less `before`. Devices are matched by their place, since several may have one name.
void add_figures(Json& list, const Devices& devices, const std::vector<DeviceReport>& now,
                 std::vector<DeviceReport> before = {}) {
    before.resize(now.size());
    double items = 0;
    for (std::size_t d = 0; d < now.size(); ++d) {
        Json& entry = list[d];
        entry["name"] = devices[d].name();
        add_to(entry, "items", now[d].items - before[d].items);
        entry["share"] = 0;
        add_to(entry, "uploaded", now[d].uploaded - before[d].uploaded);
        add_to(entry, "downloaded", now[d].downloaded - before[d].downloaded);
        add_to(entry, "kernel_seconds", now[d].kernel_seconds - before[d].kernel_seconds);
        if (!now[d].failure.empty()) entry["failure"] = now[d].failure;
    }
    for (const Json& entry : list) items += entry.value("items", 0.0);
    for (Json& entry : list) entry["share"] = items > 0 ? entry.value("items", 0.0) / items : 0;
}

/// Keeps the program's other processes from a file.
class FileLock {
public:
    explicit FileLock(const std::filesystem::path& file)
        : descriptor_(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
        if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
    }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock() {
        if (descriptor_ >= 0) close(descriptor_);
    }

private:
    int descriptor_;
};

/// A report with nothing in it, unless the file holds one.
Json earlier_report(const std::filesystem::path& file) {
    Json found = std::filesystem::is_regular_file(file)
                     ? Json::parse(std::ifstream(file), nullptr, false)
                     : Json();
    if (found.contains("kernels") && found.contains("devices")) return found;
    return {{"kernels", Json::array()}, {"devices", Json::array()}};
}

}  // namespace

void LaunchReport::add(const JobPtr& launch) {
    if (file_.empty()) return;
    const std::lock_guard lock(mutex_);
    running_.push_back(launch);
    count_ended();
}

void LaunchReport::count_ended() {
    for (; !running_.empty() && running_.front()->done(); running_.pop_front())
        count(running_.front());
}

void LaunchReport::count(const JobPtr& launch) {
    KernelFigures& kernel = kernels_[launch_of(*launch).kernel->name];
    std::vector<DeviceReport> own(devices_.size());
    launch->tally(own);
    kernel.devices.resize(devices_.size());
    launch->tally(kernel.devices);
    const bool is_divided =
        std::ranges::count_if(own, [](const DeviceReport& device) { return device.items > 0; }) > 1;
    ++kernel.launches;
    if (is_divided) ++kernel.divided;
    if (!static_cast<const LaunchJob&>(*launch).streamed_through.empty()) ++kernel.streamed;
    JobPtr& largest = is_divided ? kernel.largest_divided : kernel.largest_whole;
    if (!largest || launch->items() >= largest->items()) largest = launch;
}

void LaunchReport::save(const std::vector<DeviceReport>& totals) {
    if (file_.empty()) return;
    const std::lock_guard lock(mutex_);
    count_ended();
    if (kernels_.empty() && !saved_totals_.empty() && !std::filesystem::is_regular_file(file_))
        return;
    const FileLock file_lock(file_);
    Json report = earlier_report(file_);
    for (const auto& [name, kernel] : std::exchange(kernels_, {})) {
        Json& entry = named_entry(report["kernels"], name);
        add_to(entry, "launches", kernel.launches);
        add_to(entry, "divided", kernel.divided);
        add_to(entry, "streamed", kernel.streamed);
        if (kernel.largest_divided)
            entry["why_divided"] = kernel.largest_divided->describe().reason;
        if (kernel.largest_whole) entry["why_whole"] = kernel.largest_whole->describe().reason;
        add_figures(entry["devices"], devices_, kernel.devices);
    }
    add_figures(report["devices"], devices_, totals, std::exchange(saved_totals_, totals));
    std::ofstream out(file_);
    out << report.dump(2, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
    if (!out)
        print_error(
            fmt::format("the report (YOKE_REPORT) cannot be written to {}", file_.string()));
}

}  // namespace yoke::detail::platform
