#include "kernels_command.hpp"

#include <fmt/core.h>

#include <ostream>

#include <yoke/error.hpp>
#include <yoke/library.hpp>
#include <yoke/runtime.hpp>

#include "declared_type.hpp"
#include "json.hpp"
#include "progress.hpp"
#include "usage_error.hpp"

namespace yoke::cli {
namespace {

std::optional<ElementType> parse_type(const std::optional<std::string>& name) {
    if (!name) return std::nullopt;
    if (const auto type = parse_element_type(*name)) return type;
    throw UsageError(
        fmt::format("--type '{}': expected char, uchar, short, ushort, int, uint, long, ulong, "
                    "float or double, alone or with a width of 2, 3, 4, 8 or 16, as in uchar4",
                    *name));
}

bool is_object(const Parameter& parameter) {
    return parameter.image || parameter.is_sampler;
}

/// What a typedef or a struct comes to. It is the name itself where there is no more to tell.
std::string resolved_type(const Parameter& parameter) {
    const bool is_known =
        parameter.type.size > 0 && parameter.type_name != "void" && !is_object(parameter);
    return is_known ? parameter.type.name() : parameter.type_name;
}

void print(const KernelInfo& kernel, std::ostream& out) {
    out << fmt::format("{} ({})\n", kernel.name, kernel.place.text());
    for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
        const Parameter& parameter = kernel.parameters[position];
        const std::string resolved = resolved_type(parameter);
        out << fmt::format("  {:>2}  {} {}{}\n", position, declared_type(parameter), parameter.name,
                           resolved == parameter.type_name ? "" : " (" + resolved + ")");
    }
    if (!kernel.refusal.empty()) out << "   cannot be launched: " << kernel.refusal << '\n';
}

Json to_json(const SourcePlace& place) {
    return {{"file", place.file}, {"line", place.line}};
}

Json to_json(const KernelInfo& kernel) {
    Json json{{"name", kernel.name}};
    json.update(to_json(kernel.place));
    Json& parameters = json["parameters"] = Json::array();
    for (const Parameter& parameter : kernel.parameters) {
        parameters.push_back(
            {{"name", parameter.name},
             {"position", parameters.size()},
             {"type", parameter.type_name},
             {"resolved_type", resolved_type(parameter)},
             {"size", is_object(parameter) ? 0 : parameter.type.size},
             {"pointer", parameter.space != AddressSpace::value && !parameter.image},
             {"const", parameter.is_const},
             {"address_space", name_of(parameter.space)}});
        if (parameter.image) parameters.back()["access"] = to_string(parameter.image->access);
    }
    if (!kernel.refusal.empty()) json["refusal"] = kernel.refusal;
    return json;
}

Json to_json(const LibraryListing& listing) {
    Json json{{"kernels", Json::array()}, {"duplicates", Json::array()}, {"errors", Json::array()}};
    for (const KernelInfo& kernel : listing.kernels) json["kernels"].push_back(to_json(kernel));
    for (const Duplicate& duplicate : listing.duplicates) {
        json["duplicates"].push_back({{"name", duplicate.name},
                                      {"used", to_json(duplicate.used)},
                                      {"ignored", to_json(duplicate.ignored)}});
    }
    for (const FileError& error : listing.errors) {
        json["errors"].push_back({{"file", error.file}, {"message", error.message}});
    }
    return json;
}

}  // namespace

void list_kernels(const KernelsRequest& request, Options options, std::ostream& out) {
    const BuildOptions build = parse_build_options(request.build);
    const std::optional<ElementType> type = parse_type(request.type);
    // Shares that are meant for other devices must not stand in the way of a listing.
    options.shares = std::vector<double>();
    Console console;
    Library library(Runtime(options), build);
    if (type) library = library.for_type(*type);
    const LibraryListing listing = with_progress(console, "Building " + request.folder, [&] {
        return library.add_folder(request.folder).list();
    });

    if (request.json) {
        out << to_text(to_json(listing));
    } else if (listing.kernels.empty() && listing.errors.empty()) {
        out << fmt::format("no .cl file under '{}' has a kernel\n", request.folder);
    } else {
        for (const KernelInfo& kernel : listing.kernels) print(kernel, out);
    }
    listing.throw_if_errors();
}

}  // namespace yoke::cli
