#include "prepare/explain.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

using Kind = Declaration::Kind;

constexpr std::size_t max_listed = 3;
constexpr std::string_view whole_argument = "all of it";

/// What a footprint's text counts.
struct Counted {
    std::uint64_t size;
    std::string_view name = "elements";
};

/// An image's rows, slices or layers if the patterns have only whole ones, and else its pixels.
Counted counted_in(const PreparedLaunch& launch, std::size_t parameter,
                   const std::vector<Pattern>& patterns) {
    const ImageShape* const image = launch.image(parameter);
    if (image == nullptr) return {launch.element_size(parameter)};
    const auto outer = static_cast<std::int64_t>(image->outer_pitch());
    const auto is_whole = [&](const Pattern& pattern) {
        return pattern.offset % outer == 0 && pattern.width % image->outer_pitch() == 0 &&
               pattern.rows == 1;
    };
    if (axes_of(image->kind) == 1 || !std::ranges::all_of(patterns, is_whole))
        return {image->pixel_bytes, "pixels"};
    if (has_layers(image->kind)) return {image->outer_pitch(), "layers"};
    return {image->outer_pitch(), image->kind == ImageKind::image2d ? "rows" : "slices"};
}

/// Such as "[64*id1 - 64, +192)", in elements where it has only whole ones.
std::string describe(const Pattern& pattern, Interval argument, Counted counted) {
    const auto element = static_cast<std::int64_t>(counted.size);
    const std::int64_t offset = pattern.offset - static_cast<std::int64_t>(argument.begin);
    const auto width = static_cast<std::int64_t>(pattern.width);
    const auto pitch = static_cast<std::int64_t>(pattern.pitch);
    const bool is_whole =
        offset % element == 0 && width % element == 0 && pitch % element == 0 &&
        std::ranges::all_of(pattern.axes, [&](const Axis& a) { return a.step % element == 0; });
    const std::int64_t unit = is_whole ? element : 1;

    std::vector<std::string> terms;
    for (std::size_t d = 0; d < 3; ++d) {
        const Axis& axis = pattern.axes[d];
        if (axis.step == 0) continue;
        std::string id =
            axis.grain == 1 ? fmt::format("id{}", d) : fmt::format("(id{}/{})", d, axis.grain);
        if (axis.rate != 1) {
            id = fmt::format("({:.4g}*id{})",
                             static_cast<double>(axis.rate) / static_cast<double>(axis.grain), d);
        }
        terms.push_back(axis.step == unit ? id : fmt::format("{}*{}", axis.step / unit, id));
    }
    if (pattern.rows == 1 && pattern.width > pattern.bounds.size()) {
        // Any id may go anywhere within its bounds.
        return describe(Pattern::fixed(pattern.bounds), argument, counted);
    }
    if (pattern.bounds == argument && pattern.rows == 1 && pattern.width >= argument.size())
        return std::string(whole_argument);
    std::string start = terms.empty() ? std::to_string(offset / unit) : join(terms, " + ");
    if (!terms.empty() && offset != 0)
        start += fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset / unit));
    std::string text = width == unit && is_whole
                           ? fmt::format("[{}]", start)
                           : fmt::format("{} {} from [{}]", width / unit,
                                         is_whole ? counted.name : "bytes", start);
    if (pattern.rows > 1) text += fmt::format(" in {} rows {} apart", pattern.rows, pitch / unit);
    for (std::size_t d = 0; d < 3 && terms.empty(); ++d) {
        const Interval ids = pattern.axes[d].ids;
        if (ids.size() == 1) text += fmt::format(" where id{} is {}", d, ids.begin);
    }
    return text;
}

std::string describe(const std::vector<Pattern>& patterns, Interval argument, Counted counted) {
    std::vector<std::string> parts;
    for (const Pattern& pattern : patterns) {
        std::string part = describe(pattern, argument, counted);
        if (part == whole_argument) return part;
        if (std::ranges::find(parts, part) == parts.end()) parts.push_back(std::move(part));
    }
    const std::size_t count = parts.size();
    parts.resize(std::min(count, max_listed));
    if (count > max_listed) parts.push_back(fmt::format("{} more", count - max_listed));
    return join(parts, " and ");
}

std::string quoted_name(const PreparedLaunch& launch, const ArgumentUse& use) {
    return fmt::format("'{}'", launch.kernel->parameters[use.parameter].name);
}

std::string explain_declared(const PreparedLaunch& launch, const ArgumentUse& use) {
    const std::string name = quoted_name(launch, use);
    const Kind kind = use.declaration.kind;
    if (launch.image(use.parameter) != nullptr)
        return fmt::format("{} is an image, and only analysis tells which pixels are written",
                           name);
    const bool is_const = launch.kernel->parameters[use.parameter].is_const;
    if (is_const && (kind == Kind::halo || kind == Kind::whole || kind == Kind::none)) {
        return fmt::format(
            "{} is const, but the kernel may cast that away and write; only index the pointer, or "
            "pass const memory",
            name);
    }
    switch (kind) {
        case Kind::halo:
            return fmt::format(
                "{} may be written while neighbours read it; make the pointer const, and write to "
                "another array",
                name);
        case Kind::reduce:
            return fmt::format(
                "{} shares its array with another argument; reduce into one of its own", name);
        case Kind::whole:
            return fmt::format(
                "any item may write any element of {}; if none does, make the pointer const", name);
        case Kind::none:
            return fmt::format(
                "{} may be written and has no footprint; declare what each item touches or, if it "
                "is "
                "only read, make the pointer const",
                name);
        default:
            return fmt::format("the footprint of {} gives some elements to more than one id", name);
    }
}

std::string at(const Access* access) {
    return access != nullptr ? " at " + place_in_source(*access) : "";
}

std::string explain_violation(const PreparedLaunch& launch, const ArgumentUse& use) {
    return fmt::format(
        "the declaration of {} is set aside: unless data prevents it, {}, outside the footprint of "
        "its work-group",
        quoted_name(launch, use), use.violation);
}

/// The argument that an access is through.
const ArgumentUse& argument_of(std::span<const ArgumentUse* const> arguments,
                               const Access* access) {
    const auto found = std::ranges::find_if(arguments, [&](const ArgumentUse* use) {
        return access != nullptr ? use->parameter == access->parameter : use->over_budget;
    });
    return found != arguments.end() ? **found : *arguments.front();
}

std::string explain_same_memory(const PreparedLaunch& launch,
                                std::span<const ArgumentUse* const> arguments,
                                const Access* writer) {
    std::vector<std::string> names;
    names.reserve(arguments.size());
    for (const ArgumentUse* use : arguments) names.push_back(quoted_name(launch, *use));
    return fmt::format(
        "{} are the same memory, and one item may write{} what another uses; pass separate arrays",
        join(names, " and "), at(writer));
}

/// A declaration is advised only where the source speaks for it.
std::string explain_inferred(const PreparedLaunch& launch,
                             std::span<const ArgumentValue> argument_values, const ArgumentUse& use,
                             const MergeObstacle& obstacle) {
    const std::string name = quoted_name(launch, use);
    const auto& [kind, writer, other] = obstacle;
    if (kind == MergeObstacle::Kind::over_budget)
        return fmt::format("the indices and conditions of {} take too long to evaluate", name);
    if (!writer->note.empty()) {
        return fmt::format("{} may be written anywhere: {}{}; index it plainly there", name,
                           writer->note, at(writer));
    }
    if (kind == MergeObstacle::Kind::unlike_writes) {
        return writer == other
                   ? fmt::format("{} is written{} at places that may overlap in part", name,
                                 at(writer))
                   : fmt::format(
                         "{} is changed{} and{} in ways that cannot be merged; keep each "
                         "kind of change to elements of its own",
                         name, at(other), at(writer));
    }
    if (writer->reads) {
        return fmt::format(
            "{} is changed atomically{}, and items can see each other's changes; integer atomics "
            "can be merged only if nothing reads their results or their elements",
            name, at(writer));
    }
    const bool is_update = writer->offset == other->offset;
    const std::string cause =
        is_update ? fmt::format("{} is updated{}, where yoke cannot tell that items keep apart",
                                name, at(writer))
                  : fmt::format("{} is written{}, and another item may read that element{}", name,
                                at(writer), at(other));
    if (const auto elements = supported_split(launch, argument_values, use)) {
        return fmt::format("{0}; if each id keeps to its own {1} elements, declare split({2}, {1})",
                           cause, *elements, launch.kernel->parameters[use.parameter].name);
    }
    if (!is_update) return cause + "; read from a second array";
    const bool is_padded = launch.grid.size != launch.range.sizes();
    return cause + (is_padded ? "; guard against the items that pad the range" : "");
}

std::string describe_tables(const PreparedLaunch& launch, const SplitAnalysis& split) {
    std::vector<std::string> names;
    for (std::size_t u = 0; u < split.uses.size(); ++u) {
        if (split.uses[u].is_table)
            names.push_back(
                fmt::format("'{}'", launch.kernel->parameters[launch.parameter_of(u)].name));
    }
    return "the values in " + join(names, " and ");
}

}  // namespace

ArgumentReport explain_footprint(const PreparedLaunch& launch, const ArgumentUse& use,
                                 const SplitAnalysis& split) {
    const Parameter& parameter = launch.kernel->parameters[use.parameter];
    const SplitAnalysis::Use& array = split.uses[use.pointer.use];
    const std::size_t cut = split.cut;
    ArgumentReport report{parameter.name, "", use.inferred};
    const char* const basis = use.inferred                         ? ""
                              : use.declaration.kind != Kind::none ? ", as declared"
                                                                   : ", for all that is known";
    if (array.is_reduced()) {
        constexpr std::array names{"sum", "min", "max", "and", "or", "xor"};
        report.footprint = fmt::format("reduced by {}{}",
                                       names.at(static_cast<std::size_t>(use.reduce->op)), basis);
        return report;
    }
    const Footprint footprint = use.by_cut[cut].merged();
    std::vector<std::string> parts;
    if (!footprint.reads.empty()) {
        parts.push_back("reads " + describe(footprint.reads, use.pointer.bytes,
                                            counted_in(launch, use.parameter, footprint.reads)));
    }
    if (!footprint.writes.empty()) {
        const Footprint writing{{}, footprint.writes, footprint.overwrites};
        const bool all =
            !footprint.overwrites.empty() && writing.touch(launch.grid.whole()).needed.empty();
        parts.push_back((all ? "overwrites " : "may write ") +
                        describe(footprint.writes, use.pointer.bytes,
                                 counted_in(launch, use.parameter, footprint.writes)));
    }
    if (array.footprint.table) parts.push_back("narrowed by " + describe_tables(launch, split));
    if (array.merge) parts.emplace_back("devices that share it merge private copies");
    if (!use.violation.empty()) parts.push_back("not as declared, since " + use.violation);
    report.footprint = parts.empty() ? "untouched" : join(parts, "; ") + basis;
    return report;
}

std::string explain_unsplittable(const PreparedLaunch& launch,
                                 std::span<const ArgumentValue> argument_values,
                                 const ArgumentsByUse& by_use, const Cut& cut) {
    const SplitAnalysis& split = cut.split;
    const auto& [u, obstacle] = *cut.blocked.begin();
    const std::vector<const ArgumentUse*>& arguments = by_use[u];
    if (!obstacle) {
        for (const ArgumentUse* use : arguments) {
            if (!use->inferred && !use->by_cut[split.cut].allows_cut(split.grid, split.cut))
                return explain_declared(launch, *use);
        }
        const auto conflict = split.uses[u].footprint.conflict(split.grid, split.cut);
        return explain_same_memory(launch, arguments,
                                   conflict ? source_of(*launch.kernel, conflict->first) : nullptr);
    }
    const ArgumentUse& use = argument_of(arguments, obstacle->write);
    if (!use.violation.empty()) return explain_violation(launch, use);
    if (obstacle->write != nullptr && obstacle->write->parameter != obstacle->other->parameter)
        return explain_same_memory(launch, arguments, obstacle->write);
    std::string reason = explain_inferred(launch, argument_values, use, *obstacle);
    if (!split.uses[u].is_indexed) return reason;
    return fmt::format("{} ({} did not part them, or were not yet worth reading)", reason,
                       describe_tables(launch, split));
}

}  // namespace yoke::detail
