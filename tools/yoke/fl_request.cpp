#include "fl_request.hpp"

#include <fmt/core.h>

#include <limits>
#include <string_view>

#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "numbers.hpp"
#include "outputs.hpp"
#include "usage_error.hpp"

namespace yoke::cli {
namespace {

fl::Size parse_size(std::string_view text) {
    const std::size_t cross = text.find_first_of("xX");
    const std::uint64_t width = parse_count(text.substr(0, cross)).value_or(0);
    const std::uint64_t height =
        cross == std::string_view::npos ? 0 : parse_count(text.substr(cross + 1)).value_or(0);
    if (width == 0 || height == 0) {
        throw UsageError(fmt::format(
            "--size '{}': expected a width and a height of at least 1, as in 512x256", text));
    }
    if (width > fl::Size::most_side || height > fl::Size::most_side ||
        width * height > fl::Size::most_pixels) {
        throw UsageError(
            fmt::format("--size {} is past the limit of {} pixels a side and {} in all", text,
                        fl::Size::most_side, fl::Size::most_pixels));
    }
    return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
}

bool names_image(const std::filesystem::path& path) {
    const std::optional<io::FileFormat> format = io::format_of(path);
    return format == io::FileFormat::png || format == io::FileFormat::jpeg;
}

NamedOutput parse_save(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
        throw UsageError(fmt::format("--save '{}': expected NAME=FILE", text));
    }
    const std::filesystem::path path = text.substr(equals + 1);
    const bool is_array = io::format_of(path) == io::FileFormat::npy;
    if (!is_array && !names_image(path)) {
        throw UsageError(
            fmt::format("--save '{}': the file's name must end in .png, .jpg or .jpeg "
                        "for a texture, or in .npy for an array",
                        text));
    }
    return {text.substr(0, equals), path, is_array};
}

bool is_folder(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) throw io::FileError(path, "cannot read: " + error.message());
    return std::filesystem::is_directory(status);
}

}  // namespace

std::vector<std::filesystem::path> FlFiles::outputs() const {
    std::vector<std::filesystem::path> paths{output};
    for (const NamedOutput& save : saves) paths.push_back(save.path);
    return paths;
}

fl::ParseOptions parse_script_options(const FlWords& words) {
    for (const std::string& symbol : words.symbols) {
        if (symbol.empty() || symbol.find_first_of("= \t") != std::string::npos) {
            throw UsageError(
                fmt::format("-D '{}': expected one name, as FL's symbols have no values", symbol));
        }
    }
    fl::ParseOptions options{.symbols = words.symbols};
    if (words.dialect == "older") {
        options.dialect = fl::Dialect::older;
    } else if (words.dialect == "newer") {
        options.dialect = fl::Dialect::newer;
    } else if (words.dialect) {
        throw UsageError(fmt::format("--dialect '{}': expected older or newer", *words.dialect));
    }
    return options;
}

FlFiles parse_files(const FlWords& words) {
    if (words.input && words.size) {
        throw UsageError("give --input or --size, not both: a run has the size of its input");
    }
    if (words.output.empty()) throw UsageError("--output needs the name of a file or a folder");
    FlFiles files;
    files.output = words.output;
    if (words.size) files.size = parse_size(*words.size);
    for (const std::string& save : words.saves) files.saves.push_back(parse_save(save));
    if (words.input) {
        files.input = *words.input;
        files.is_folder = is_folder(*files.input);
    }
    if (files.is_folder) {
        if (!files.saves.empty()) throw UsageError("--save needs one input, not a folder");
        if (names_image(files.output)) {
            throw UsageError(
                fmt::format("--output '{}' names an image, but a folder of inputs "
                            "needs a folder for its outputs",
                            words.output));
        }
    } else if (!names_image(files.output)) {
        throw UsageError(fmt::format(
            "--output '{}': the file's name must end in .png, .jpg or .jpeg", words.output));
    }
    check_outputs_differ(files.outputs());
    return files;
}

std::uint32_t parse_seed(const FlWords& words) {
    constexpr std::uint32_t most = std::numeric_limits<std::uint32_t>::max();
    const std::optional<std::uint64_t> seed = parse_count(words.seed);
    if (seed && *seed <= most) return static_cast<std::uint32_t>(*seed);
    throw UsageError(
        fmt::format("--seed '{}': expected a whole number from 0 to {}", words.seed, most));
}

}  // namespace yoke::cli
