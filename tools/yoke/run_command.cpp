#include "run_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ostream>
#include <tuple>

#include <yoke/yoke.hpp>

#include "array_argument.hpp"
#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "json.hpp"
#include "outputs.hpp"

namespace yoke::cli {
namespace {

/// By parameter name.
using Arrays = std::map<std::string, ArrayArgument>;

struct Save {
    std::filesystem::path path;
    const ArrayArgument* source = nullptr;
    std::optional<io::ImageSize> image_size{};  ///< Unset for .npy.
};

/// As "saxpy(float a, global float* y)".
std::string signature(const Kernel& kernel) {
    std::vector<std::string> parameters;
    for (const Parameter& parameter : kernel.parameters()) {
        std::string_view space;
        if (parameter.space == AddressSpace::global) space = "global ";
        if (parameter.space == AddressSpace::constant) space = "constant ";
        if (parameter.space == AddressSpace::local) space = "local ";
        parameters.push_back(fmt::format("{}{}{} {}", space, parameter.type_name,
                                         space.empty() ? "" : "*", parameter.name));
    }
    return fmt::format("{}({})", kernel.name(), fmt::join(parameters, ", "));
}

/// Whether the value is of the kind that the parameter's address space calls for.
bool suits(const ArgumentRequest& given, const Parameter& parameter) {
    if (parameter.space == AddressSpace::value) return std::holds_alternative<Number>(given.value);
    if (parameter.space != AddressSpace::local) return given.is_array();
    return std::holds_alternative<LocalElements>(given.value);
}

std::string forms_for(const Parameter& parameter) {
    if (parameter.space == AddressSpace::value) return parameter.name + "=NUMBER";
    if (parameter.space == AddressSpace::local) return parameter.name + "=local:COUNT";
    return fmt::format("{0}=FILE or {0}=zeros:COUNT", parameter.name);
}

void check_against_signature(const RunRequest& request, const Kernel& kernel) {
    const auto refuse = [&](const std::string& problem) {
        throw ArgumentError(fmt::format("kernel {} {}", signature(kernel), problem));
    };
    for (const auto& [name, given] : request.arguments) {
        if (std::ranges::count(kernel.parameters(), name, &Parameter::name) == 0) {
            refuse(fmt::format("has no parameter '{}'", name));
        }
    }
    for (const Parameter& parameter : kernel.parameters()) {
        if (parameter.space == AddressSpace::value &&
            (parameter.type.width > 1 || parameter.type.scalar == Scalar::opaque)) {
            refuse(fmt::format(
                "takes '{}' by value, but only a number can be passed so: make it a pointer",
                parameter.name));
        }
        const auto given = request.arguments.find(parameter.name);
        if (given == request.arguments.end()) {
            refuse(fmt::format("is missing argument '{}': give {}", parameter.name,
                               forms_for(parameter)));
        } else if (!suits(given->second, parameter)) {
            refuse(fmt::format("got the wrong kind of value for '{}': give {}", parameter.name,
                               forms_for(parameter)));
        }
    }
}

Arrays make_arrays(const RunRequest& request, const Runtime& runtime, const Kernel& kernel) {
    Arrays arrays;
    for (const Parameter& parameter : kernel.parameters()) {
        const auto& value = request.arguments.at(parameter.name).value;
        if (const auto* file = std::get_if<std::filesystem::path>(&value)) {
            arrays.try_emplace(parameter.name, runtime, parameter, *file);
        } else if (const auto* zeros = std::get_if<Zeros>(&value)) {
            arrays.try_emplace(parameter.name, runtime, parameter, *zeros);
        }
    }
    return arrays;
}

std::vector<Argument> make_arguments(const RunRequest& request, const Kernel& kernel,
                                     const Arrays& arrays) {
    std::vector<Argument> arguments;
    for (const Parameter& parameter : kernel.parameters()) {
        const ArgumentRequest& given = request.arguments.at(parameter.name);
        if (const auto* number = std::get_if<Number>(&given.value)) {
            arguments.push_back(number->argument_for(parameter));
        } else if (const auto* elements = std::get_if<LocalElements>(&given.value)) {
            arguments.push_back(local(parameter.type, elements->count));
        } else {
            const Argument array = arrays.at(parameter.name).array();
            arguments.push_back(given.access ? given.access(array) : array);
        }
    }
    return arguments;
}

/// The array's own size, else the range's, else the one that the input images of its length have.
std::optional<io::ImageSize> infer_image_size(const ArrayArgument& source, const Range& range,
                                              const Arrays& arrays) {
    if (source.image_size()) return source.image_size();

    const std::uint64_t bytes = source.layout().bytes();
    const io::ImageSize of_range{range.sizes()[0], range.sizes()[1]};
    if (range.dimensions() == 2 && of_range.bytes() == bytes) return of_range;

    std::optional<io::ImageSize> of_inputs;
    for (const auto& [name, input] : arrays) {
        if (!input.image_size() || input.layout().bytes() != bytes) continue;
        if (of_inputs && of_inputs != input.image_size()) return std::nullopt;
        of_inputs = input.image_size();
    }
    return of_inputs;
}

io::ImageSize size_to_save(const std::string& name, const std::filesystem::path& path,
                           const Range& range, const Arrays& arrays) {
    const ArrayArgument& source = arrays.at(name);
    if (!source.holds_bytes()) {
        throw io::FileError(path, fmt::format("an image needs uchar or uchar4 elements, but '{}' "
                                              "holds {}: save it as .npy",
                                              name, source.array().element_type().name()));
    }
    const std::optional<io::ImageSize> size = infer_image_size(source, range, arrays);
    if (!size) {
        throw io::FileError(
            path,
            fmt::format("the image's size is unknown: '{}' holds {} bytes, which at 4 a pixel "
                        "match neither a --global WIDTH,HEIGHT nor one input image",
                        name, source.layout().bytes()));
    }
    io::check_image_output(path, *size);
    return *size;
}

std::vector<Save> plan_saves(const RunRequest& request, const Arrays& arrays) {
    std::vector<Save> saves;
    for (const auto& [name, argument] : request.arguments) {
        for (const std::filesystem::path& path : argument.saves) {
            Save& save = saves.emplace_back(Save{path, &arrays.at(name)});
            if (io::format_of(path) != io::FileFormat::npy) {
                save.image_size = size_to_save(name, path, request.range, arrays);
            }
        }
    }
    return saves;
}

void write(io::OutputFile& file, const Save& save) {
    const View<const std::byte> data = save.source->array().read_bytes();
    if (save.image_size) {
        io::write_image(file, *save.image_size, data);
    } else {
        io::write_npy(file, save.source->layout(), data);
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
    const Runtime runtime = cluster ? Runtime(cluster->devices, options) : Runtime(options);
    const Kernel kernel = runtime.compile_file(request.file, request.build).kernel(request.kernel);
    check_against_signature(request, kernel);
    Arrays arrays = make_arrays(request, runtime, kernel);
    const std::vector<Argument> arguments = make_arguments(request, kernel, arrays);
    const std::vector<Save> saves = plan_saves(request, arrays);

    for (auto& [name, array] : arrays) array.load();
    Report run =
        Sequence().add_launch(kernel, request.range, arguments).run(request.repeat).report();

    // Fetched first, so that the totals count it and no file is open while a lost rank is awaited.
    for (const Save& save : saves) std::ignore = save.source->array().read_bytes();
    const Report report = with_totals(std::move(run), runtime.report());

    std::deque<io::OutputFile> files;
    for (const Save& save : saves) write(files.emplace_back(save.path), save);
    if (request.report) {
        files.emplace_back(*request.report)
            .write(to_text(to_json(report, request, runtime.devices())));
    }
    commit_outputs(files, out, to_string(report));
}

}  // namespace yoke::cli
