#include "run_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ostream>
#include <tuple>

#include <yoke/yoke.hpp>

#include "json.hpp"
#include "launch_arguments.hpp"
#include "outputs.hpp"
#include "progress.hpp"
#include "repeats.hpp"
#include "saves.hpp"

namespace yoke::cli {
namespace {

/// The library refuses this too, but in the words of C++.
void check_groups_divide(const Range& range) {
    if (range.rounds_up() || std::ranges::count(range.sizes(), 0) > 0) return;
    for (std::size_t d = 0; d < range.dimensions(); ++d) {
        const std::uint64_t group = range.group_sizes()[d];
        if (group == 0 || range.sizes()[d] % group == 0) continue;
        throw ArgumentError(fmt::format(
            "a --local of {} does not divide the --global of {} in dimension {}; choose "
            "one that does, or add --round-up if the kernel guards against extra items",
            group, range.sizes()[d], d + 1));
    }
}

/// Only a run's own report counts the items of each launch that was folded.
Report with_totals(Report run, Report totals) {
    for (std::size_t d = 0; d < run.devices.size(); ++d) {
        totals.devices[d].items = run.devices[d].items;
        totals.devices[d].share = run.devices[d].share;
    }
    totals.reason = std::move(run.reason);
    totals.arguments = std::move(run.arguments);
    return totals;
}

Json to_json(const Report& report, const RunRequest& request, const Devices& used) {
    Json devices = Json::array();
    for (std::size_t d = 0; d < report.devices.size(); ++d) {
        const DeviceReport& device = report.devices[d];
        devices.push_back({{"name", device.name},
                           {"host", used[d].info().host},
                           {"rank", used[d].info().rank},
                           {"items", device.items},
                           {"share", device.share},
                           {"uploaded", device.uploaded},
                           {"downloaded", device.downloaded},
                           {"pieces", device.pieces},
                           {"kernel_seconds", device.kernel_seconds},
                           {"upload_seconds", device.upload_seconds},
                           {"download_seconds", device.download_seconds},
                           {"in_place", device.in_place},
                           {"redone", device.redone},
                           {"failure", device.failure},
                           {"retired", device.retired}});
    }
    Json arguments = Json::array();
    for (const ArgumentReport& argument : report.arguments) {
        arguments.push_back({{"name", argument.name},
                             {"footprint", argument.footprint},
                             {"inferred", argument.inferred}});
    }
    return {{"kernel", request.kernel},
            {"launches", request.repeat},
            {"reason", report.reason},
            {"arguments", arguments},
            {"devices", devices}};
}

}  // namespace

void run_kernel(const RunRequest& request, const std::optional<ClusterDevices>& cluster,
                const Options& options, std::ostream& out) {
    for (const std::filesystem::path& path : request.outputs()) {
        io::OutputFile::check_writable(path);
    }
    check_groups_divide(request.range);
    Console console;
    const Runtime runtime = cluster ? Runtime(cluster->devices, options) : Runtime(options);
    const Kernel kernel = with_progress(console, "Building " + request.file.string(), [&] {
        return runtime.compile_file(request.file, request.build).kernel(request.kernel);
    });
    std::optional<Progress> progress(std::in_place, console, "Reading the inputs");
    LaunchArguments arguments = bind_arguments(request, runtime, kernel, console);
    const std::vector<Save> saves = plan_saves(request, arguments);
    for (auto& [name, array] : arguments.arrays) array.load(console);
    for (auto& [name, image] : arguments.images) image.load(console);
    progress.reset();

    Report run = run_rounds(Sequence().add_launch(kernel, request.range, arguments.list),
                            request.repeat, request.kernel, console);

    progress.emplace(console, "Saving the outputs");
    // Fetched first, so that the totals count it and no file is open while a lost rank is awaited.
    for (const Save& save : saves) std::ignore = save.array.read_bytes();
    const Report report = with_totals(std::move(run), runtime.report());

    std::deque<io::OutputFile> files;
    for (const Save& save : saves) save.write(files.emplace_back(save.path), console);
    if (request.report) {
        files.emplace_back(*request.report)
            .write(to_text(to_json(report, request, runtime.devices())));
    }
    progress.reset();
    commit_outputs(files, out, to_string(report));
}

}  // namespace yoke::cli
