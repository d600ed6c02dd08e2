#include "check/violation_report.hpp"

#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace yoke::detail {
namespace {

/// A spot, as an element of one argument.
struct Element {
    std::size_t parameter = 0;
    std::int64_t index = 0;  ///< Negative before a span that lies inside a wrap.
    std::int64_t length = 0;

    [[nodiscard]] bool exists() const { return index >= 0 && index < length; }
};

/// Of several arguments on one array, the likeliest is one that holds the spot, and then, for a
/// write, one that the kernel may write.
Element element_at(const PreparedLaunch& launch, ByteLocation spot, bool written = false) {
    const auto likelihood = [&](const Element& element) {
        return std::pair(element.exists(), written && launch.kernel->may_write[element.parameter]);
    };
    std::optional<Element> best;
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = launch.pointer(i);
        if (pointer == nullptr || pointer->use != spot.use) continue;
        const auto elements = [size = launch.element_size(i)](std::uint64_t bytes) {
            return static_cast<std::int64_t>(bytes / size);
        };
        const Element element{i, elements(spot.byte) - elements(pointer->bytes.begin),
                              elements(pointer->bytes.size())};
        if (!best || likelihood(element) > likelihood(*best)) best = element;
    }
    return *best;
}

std::string describe_items(const PreparedLaunch& launch, Interval units) {
    const Interval ids = launch.analysis->piece(units)[launch.analysis->cut];
    if (!launch.analysis->divisible()) return "the launch";
    const std::string dimension = launch.grid.dimensions > 1
                                      ? fmt::format(" of get_global_id({})", launch.analysis->cut)
                                      : "";
    return fmt::format("the piece with ids {} to {}{}", ids.begin, ids.end - 1, dimension);
}

std::string describe_access(const Element& element, CheckFailure::Kind kind, bool is_declared) {
    if (kind == CheckFailure::Kind::read_before_set || kind == CheckFailure::Kind::not_set) {
        return fmt::format(
            "{} element {}{}, but {} that every element is set before it is read",
            kind == CheckFailure::Kind::not_set ? "does not set" : "reads", element.index,
            kind == CheckFailure::Kind::not_set ? "" : " before setting it, or sets only a part",
            is_declared ? "overwrite() says" : "yoke inferred");
    }
    const std::string access = fmt::format(
        "{} element {}", kind == CheckFailure::Kind::write ? "writes" : "reads", element.index);
    if (!element.exists()) {
        return fmt::format("{}, outside an array of {}", access, element.length);
    }
    return fmt::format("{}, outside its {} footprint", access,
                       is_declared ? "declared" : "inferred");
}

std::string describe_reduction(const PreparedLaunch& launch, const Element& element,
                               const CheckFailure& failure) {
    if (failure.spot.use == failure.reduced) {
        return fmt::format(
            "writes element {} by some other operation than its reduction's, so the devices' "
            "copies cannot be merged",
            element.index);
    }
    return fmt::format(
        "reads it to compute element {} of '{}', but items may only accumulate into a reduction",
        element.index, launch.kernel->parameters[element.parameter].name);
}

}  // namespace

ElementType element_type(const PreparedLaunch& launch, std::size_t use) {
    const Parameter& parameter = launch.kernel->parameters[element_at(launch, {use}).parameter];
    return parameter.type_name == "void" ? launch.uses[use].type : parameter.type;
}

void refuse(const PreparedLaunch& launch, Interval units, const CheckFailure& failure) {
    const Element element =
        element_at(launch, failure.spot, failure.kind == CheckFailure::Kind::write);
    const bool is_reduction = failure.kind == CheckFailure::Kind::reduction;
    const std::size_t parameter =
        is_reduction ? element_at(launch, {failure.reduced}).parameter : element.parameter;
    const bool is_declared = launch.declaration(parameter).kind != Declaration::Kind::none;
    refuse(*launch.kernel, parameter,
           fmt::format("the check (YOKE_CHECK) found that {} {}", describe_items(launch, units),
                       is_reduction ? describe_reduction(launch, element, failure)
                                    : describe_access(element, failure.kind, is_declared)));
}

}  // namespace yoke::detail
