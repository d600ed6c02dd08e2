#include "run_request.hpp"

#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <string_view>
#include <utility>

#include "io/file_format.hpp"
#include "io/npy_header.hpp"
#include "outputs.hpp"
#include "usage_error.hpp"
#include "words.hpp"

namespace yoke::cli {
namespace {

using Arguments = std::map<std::string, ArgumentRequest>;

/// Removes the prefix, if the text has it.
bool consume(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// `where` is the part of the command line to quote if it is not a count.
std::uint64_t require_count(std::string_view text, std::string_view where) {
    if (const std::optional<std::uint64_t> count = parse_count(text)) return *count;
    throw UsageError(fmt::format("{}: '{}' is not a whole number from 0 to 2^64 - 1", where, text));
}

std::int64_t require_integer(std::string_view text, std::string_view where) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size()) return number;
    throw UsageError(fmt::format("{}: '{}' is not an integer of 64 bits", where, text));
}

struct Assignment {
    std::string name;
    std::string value;
};

Assignment parse_assignment(const std::string& text, std::string_view form) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
        throw UsageError(fmt::format("expected {}, but got '{}'", form, text));
    }
    return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<std::uint64_t> parse_sizes(std::string_view flag, std::string_view text) {
    const std::string where = fmt::format("{} {}", flag, text);
    std::vector<std::uint64_t> sizes;
    for (const std::string_view part : split_at(text, ',')) {
        sizes.push_back(require_count(part, where));
    }
    if (sizes.size() > 3) throw UsageError(where + ": there are at most 3 dimensions");
    return sizes;
}

/// Sizes that go with a range, filled up to three.
std::vector<std::uint64_t> parse_sizes_for(const Range& range, std::string_view flag,
                                           std::string_view text, std::uint64_t unused) {
    std::vector<std::uint64_t> sizes = parse_sizes(flag, text);
    if (sizes.size() != range.dimensions()) {
        throw UsageError(fmt::format("{} {} is {}-dimensional, but --global is {}-dimensional",
                                     flag, text, sizes.size(), range.dimensions()));
    }
    sizes.resize(3, unused);
    return sizes;
}

Range parse_range(const RunWords& words) {
    const std::vector<std::uint64_t> global = parse_sizes("--global", words.global);
    Range range(global[0]);
    if (global.size() == 2) range = Range(global[0], global[1]);
    if (global.size() == 3) range = Range(global[0], global[1], global[2]);
    if (words.local) {
        const std::vector<std::uint64_t> local = parse_sizes_for(range, "--local", *words.local, 1);
        if (local[0] == 0 || local[1] == 0 || local[2] == 0) {
            throw UsageError(fmt::format("--local {}: a work-group cannot be empty", *words.local));
        }
        range = range.group(local[0], local[1], local[2]);
    }
    if (words.offset) {
        const std::vector<std::uint64_t> ids = parse_sizes_for(range, "--offset", *words.offset, 0);
        range = range.offset(ids[0], ids[1], ids[2]);
    }
    return words.round_up ? range.round_up() : range;
}

std::optional<DataFile> parse_file(std::string_view text) {
    for (std::size_t colon = 0; (colon = text.find(':', colon + 1)) != std::string_view::npos;) {
        if (io::format_of(text.substr(0, colon)) == io::FileFormat::npz) {
            // What follows an @ is an image's format.
            if (text.find('@', colon) != std::string_view::npos) return std::nullopt;
            return DataFile{text.substr(0, colon), std::string(text.substr(colon + 1))};
        }
    }
    return io::format_of(text) ? std::optional(DataFile{text}) : std::nullopt;
}

Zeros parse_zeros(std::string_view text, std::string_view where) {
    Zeros zeros;
    std::uint64_t room = std::numeric_limits<std::uint64_t>::max();
    for (const std::string_view part : split_at(text, 'x')) {
        const std::uint64_t extent = zeros.shape.emplace_back(require_count(part, where));
        if (extent > room)
            throw UsageError(fmt::format("{}: that is past 2^64 - 1 elements", where));
        if (extent > 0) room /= extent;
    }
    // A vector's components are one more.
    if (zeros.shape.size() < io::max_npy_dimensions) return zeros;
    throw UsageError(
        fmt::format("{}: there are at most {} dimensions", where, io::max_npy_dimensions - 1));
}

std::optional<Numbers> parse_numbers(std::string_view text) {
    Numbers numbers;
    for (std::string_view part : split_at(text, ',')) {
        while (!numbers.empty() && part.starts_with(' ')) part.remove_prefix(1);
        std::optional<Number> number = Number::parse(part);
        if (!number) return std::nullopt;
        numbers.push_back(std::move(*number));
    }
    return numbers;
}

ArgumentRequest parse_value(std::string_view text, std::string_view where) {
    if (std::optional<DataFile> file = parse_file(text)) return {std::move(*file)};
    if (consume(text, "sampler:")) return {parse_sampler(text, where)};
    if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
        std::string_view image = text.substr(0, at);
        const auto with_format = [&](auto value) {
            return ArgumentRequest{std::move(value), parse_format(text.substr(at + 1), where)};
        };
        if (std::optional<DataFile> file = parse_file(image)) return with_format(std::move(*file));
        if (consume(image, "zeros:")) return with_format(parse_zeros(image, where));
    }
    if (text == "null" || text == "NULL") return {Null{}};
    if (consume(text, "zeros:")) return {parse_zeros(text, where)};
    if (consume(text, "local:")) return {LocalElements{require_count(text, where)}};
    if (std::optional<Numbers> numbers = parse_numbers(text)) return {std::move(*numbers)};
    throw UsageError(fmt::format(
        "{}: the value must be a number such as 3 or 2.5, numbers between commas, an .npy, .npz, "
        ".csv, .bin, .png, .jpg or .bmp file, zeros:COUNT, zeros:ROWSxCOLUMNS, local:COUNT, "
        "sampler:WORDS or null",
        where));
}

/// From OFFSET:STRIDE:EXTENT[:ROWS:PITCH][@DIM]. Empty if the text has another form.
Access parse_strided(std::string_view text, std::string_view where) {
    const std::size_t at = text.find('@');
    const std::vector<std::string_view> parts = split_at(text.substr(0, at), ':');
    if (parts.size() != 3 && parts.size() != 5) return {};

    Stride stride{.offset = require_integer(parts[0], where),
                  .stride = require_integer(parts[1], where),
                  .extent = require_count(parts[2], where)};
    if (parts.size() == 5) {
        stride.rows = require_count(parts[3], where);
        stride.pitch = require_count(parts[4], where);
    }
    if (at != std::string_view::npos) {
        stride.dimension = require_count(text.substr(at + 1), where);
        if (*stride.dimension > 2) throw UsageError(fmt::format("{}: DIM is 0, 1 or 2", where));
    }
    return [stride](Argument a) { return strided(std::move(a), stride); };
}

/// Empty if the text is not a footprint.
Access parse_footprint(std::string_view text, std::string_view where) {
    if (consume(text, "strided:")) return parse_strided(text, where);
    const std::vector<std::string_view> parts = split_at(text, ':');
    const auto is = [&](std::string_view name, std::size_t values) {
        return parts[0] == name && parts.size() == values + 1;
    };
    const auto count = [&](std::size_t index) { return require_count(parts[index], where); };
    const auto reduction = [](Reduction op) {
        return [op](Argument a) { return reduce(std::move(a), op); };
    };

    if (is("whole", 0)) return [](Argument a) { return whole(std::move(a)); };
    if (is("split", 0)) return [](Argument a) { return split(std::move(a)); };
    if (is("split", 1)) return [k = count(1)](Argument a) { return split(std::move(a), k); };
    if (is("halo", 1)) return [r = count(1)](Argument a) { return halo(std::move(a), r); };
    if (is("halo", 2)) {
        return [r = count(1), k = count(2)](Argument a) { return halo(std::move(a), r, k); };
    }
    if (is("per_group", 1)) {
        return [k = count(1)](Argument a) { return per_group(std::move(a), k); };
    }
    if (text == "reduce:sum") return reduction(Reduction::sum);
    if (text == "reduce:min") return reduction(Reduction::min);
    if (text == "reduce:max") return reduction(Reduction::max);
    if (text == "reduce:and") return reduction(Reduction::bit_and);
    if (text == "reduce:or") return reduction(Reduction::bit_or);
    if (text == "reduce:xor") return reduction(Reduction::bit_xor);
    return {};
}

Access parse_access(std::string_view text, std::string_view where) {
    const bool overwrites = consume(text, "overwrite:");
    Access footprint = parse_footprint(text, where);
    if (!footprint) {
        throw UsageError(
            fmt::format("{}: the access must be split[:K], halo:R[:K], per_group:K, "
                        "strided:OFFSET:STRIDE:EXTENT[:ROWS:PITCH][@DIM], whole or "
                        "reduce:sum|min|max|and|or|xor",
                        where));
    }
    if (!overwrites) return footprint;
    if (text.starts_with("halo") || text.starts_with("reduce")) {
        throw UsageError(fmt::format(
            "{}: overwrite: goes only before split, per_group, strided or whole", where));
    }
    return [footprint](Argument a) { return overwrite(footprint(std::move(a))); };
}

ArgumentRequest& array_named(Arguments& arguments, const std::string& name,
                             std::string_view where) {
    const auto found = arguments.find(name);
    if (found == arguments.end()) {
        throw UsageError(fmt::format("{}: no argument named '{}' is given", where, name));
    }
    if (!found->second.is_array()) {
        throw UsageError(fmt::format("{}: '{}' is neither a file nor zeros:COUNT", where, name));
    }
    return found->second;
}

Arguments parse_arguments(const RunWords& words) {
    Arguments arguments;
    for (const std::string& word : words.arguments) {
        const Assignment given = parse_assignment(word, "an argument NAME=VALUE");
        if (!arguments.emplace(given.name, parse_value(given.value, word)).second) {
            throw UsageError(fmt::format("argument '{}' is given twice", given.name));
        }
    }
    for (const std::string& word : words.accesses) {
        const Assignment given = parse_assignment(word, "--access NAME=ACCESS");
        const std::string where = "--access " + word;
        Access& access = array_named(arguments, given.name, where).access;
        if (access) throw UsageError(fmt::format("--access is given twice for '{}'", given.name));
        access = parse_access(given.value, where);
    }
    for (const std::string& word : words.saves) {
        const Assignment given = parse_assignment(word, "--save NAME=FILE");
        const std::string where = "--save " + word;
        const std::optional<io::FileFormat> format = io::format_of(given.value);
        if (format != io::FileFormat::npy && format != io::FileFormat::png &&
            format != io::FileFormat::jpeg) {
            throw UsageError(where + ": the file's name must end in .npy, .png, .jpg or .jpeg");
        }
        array_named(arguments, given.name, where).saves.emplace_back(given.value);
    }
    return arguments;
}

}  // namespace

std::vector<std::filesystem::path> RunRequest::outputs() const {
    std::vector<std::filesystem::path> paths;
    for (const auto& [name, argument] : arguments) {
        paths.insert(paths.end(), argument.saves.begin(), argument.saves.end());
    }
    if (report) paths.push_back(*report);
    return paths;
}

RunRequest parse_run_request(const RunWords& words) {
    RunRequest request{.file = words.file,
                       .kernel = words.kernel,
                       .build = parse_build_options(words.build),
                       .range = parse_range(words),
                       .arguments = parse_arguments(words),
                       .repeat = require_count(words.repeat, "--repeat"),
                       .report = words.report};
    if (request.repeat == 0) throw UsageError("--repeat must be at least 1");
    if (request.report && request.report->empty()) throw UsageError("--report needs a file's name");
    check_outputs_differ(request.outputs());
    return request;
}

}  // namespace yoke::cli
